"""What is said of a run that a login or a captcha holds up."""

from spidergui.core.language import tr
from spidergui.core.store.runs import StopReason

PAUSED = {
    StopReason.LOGIN: tr("The run is paused, because the login has expired. No page is lost."),
    StopReason.BLOCKED: tr("The run is paused, because the site shows a captcha or a block page. No page is lost."),
}
ADVICE = {
    StopReason.LOGIN: tr("Log in again, and the run goes on by itself. If only this page is closed to you, skip it."),
    StopReason.BLOCKED: tr("SpiderGUI does not solve captchas. Wait a while, or raise the delay in Settings."),
}
