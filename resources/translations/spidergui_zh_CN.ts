<?xml version='1.0' encoding='utf-8'?>
<TS version="2.1" language="zh_CN" sourcelanguage="en">
  <context>
    <name>SpiderGUI</name>
    <message>
      <source>

(The first {most_shown:,} characters are shown. The rules see them all.)</source>
      <translation>

（仅显示前 {most_shown:,} 个字符。规则作用于全部内容。）</translation>
    </message>
    <message>
      <source> Choose from: {names}.</source>
      <translation>可选：{names}。</translation>
    </message>
    <message>
      <source> Click a column to open a miss.</source>
      <translation>单击一列可查看遗漏之处。</translation>
    </message>
    <message>
      <source> For keywords, give a search address such as https://shop.example/?q={field}.{others}</source>
      <translation>如果是关键词，请提供搜索网址，例如 https://shop.example/?q={field}。{others}</translation>
    </message>
    <message>
      <source> If it is open in another program, close it there.</source>
      <translation>如果它已在其他程序中打开，请先关闭。</translation>
    </message>
    <message>
      <source> If its first line is no heading, write {{column_1}}.</source>
      <translation>如果第一行不是表头，请写 {{column_1}}。</translation>
    </message>
    <message>
      <source> It looks like XPath. In the browser, choose “Copy selector” instead.</source>
      <translation>这看起来是 XPath。请在浏览器中改选“复制 selector”。</translation>
    </message>
    <message>
      <source> It sends {body}</source>
      <translation>发送 {body}</translation>
    </message>
    <message>
      <source> Its columns are {names}.</source>
      <translation>它的列有 {names}。</translation>
    </message>
    <message>
      <source> Leave out the $ of JSONPath: data.items[0].name.</source>
      <translation>请去掉 JSONPath 的 $：data.items[0].name。</translation>
    </message>
    <message>
      <source> Leave out the part after ::. The text is taken anyway, and an attribute has a key of its own.</source>
      <translation>请去掉 :: 之后的部分。文本默认就会提取，属性则有单独的配置项。</translation>
    </message>
    <message>
      <source> Put a name with other than English letters in quotes: "价格" = ...</source>
      <translation>含有非英文字母的名称请加引号："价格" = ...</translation>
    </message>
    <message>
      <source> Put a name with other than English letters, digits and _ in double quotes: data."价格".</source>
      <translation>含有英文字母、数字和 _ 以外字符的名称请加双引号：data."价格"。</translation>
    </message>
    <message>
      <source> Remove the lines that begin with ```, which came along with the pasted text.</source>
      <translation>请删除以 ``` 开头的行，它们是随文本一起粘贴进来的。</translation>
    </message>
    <message>
      <source> Some examples: h1, li.book, #price, a[rel=next].</source>
      <translation>示例：h1、li.book、#price、a[rel=next]。</translation>
    </message>
    <message>
      <source> Some examples: name, data.items, offers[0].price.</source>
      <translation>示例：name、data.items、offers[0].price。</translation>
    </message>
    <message>
      <source> The line has a no-break or full-width space where TOML needs a plain one.</source>
      <translation>该行含有不换行空格或全角空格，而 TOML 需要普通空格。</translation>
    </message>
    <message>
      <source> The line has {lookalike} where TOML needs the plain, half-width character.</source>
      <translation>该行含有 {lookalike}，而 TOML 需要对应的半角字符。</translation>
    </message>
    <message>
      <source> The receipt has {number} more.</source>
      <translation>运行报告中还有 {number} 条。</translation>
    </message>
    <message>
      <source> The rule found nothing here.</source>
      <translation>规则在此处未找到任何内容。</translation>
    </message>
    <message>
      <source> To choose by text, write :lexbor-contains("text").</source>
      <translation>如需按文本选择，请写 :lexbor-contains("文本")。</translation>
    </message>
    <message>
      <source> To correct it, click a value that it missed, or one that it should not have.</source>
      <translation>如需纠正，请单击遗漏的值或不该提取的值。</translation>
    </message>
    <message>
      <source> and {number} more</source>
      <translation>，另有 {number} 列</translation>
    </message>
    <message>
      <source> at character {position}</source>
      <translation>（第 {position} 个字符处）</translation>
    </message>
    <message>
      <source> in {name}, line {lineno}</source>
      <translation>（{name} 第 {lineno} 行）</translation>
    </message>
    <message>
      <source> or </source>
      <translation> 或 </translation>
    </message>
    <message>
      <source> {count:,} pages failed.</source>
      <translation>{count:,} 个页面失败。</translation>
    </message>
    <message>
      <source>"{column}" misses on this page. Type or paste the right value to mend its rule.</source>
      <translation>“{column}”在此页面上有遗漏。请输入或粘贴正确的值来修复规则。</translation>
    </message>
    <message>
      <source>"{column}" used to be filled in {share:.0%} of the rows, and now is in {filled:,} of {rows:,}.</source>
      <translation>“{column}”以往在 {share:.0%} 的行中有值，现在 {rows:,} 行中只有 {filled:,} 行有值。</translation>
    </message>
    <message>
      <source>"{entry}" holds no text. Examples are .html, .txt or .md files.</source>
      <translation>“{entry}”中没有文本。示例须为 .html、.txt 或 .md 文件。</translation>
    </message>
    <message>
      <source>"{first}" and "{second}" both take each match, so their rows would pair wrongly. Put both in one rule that finds each item, or let one of them take "joined".</source>
      <translation>“{first}”和“{second}”都是逐个提取，它们的行会错误配对。请把两者放入同一条查找各项的规则之内，或将其中一条改为合并（"joined"）。</translation>
    </message>
    <message>
      <source>"{name}" has times of {number} zones. Each cell shows its zone, but Excel sorts without it.</source>
      <translation>“{name}”中的时间分属 {number} 个时区。每个单元格都显示其时区，但 Excel 排序时不考虑时区。</translation>
    </message>
    <message>
      <source>"{name}" is joined into one cell, so a rule in it cannot repeat or be followed.</source>
      <translation>“{name}”会合并到一个单元格中，因此其中的规则不能重复，也不能跟进。</translation>
    </message>
    <message>
      <source>"{name}" leads to the next page, where the same rules run, so no rule can be in it.</source>
      <translation>“{name}”指向下一页，那里运行的是同一组规则，因此其中不能再放规则。</translation>
    </message>
    <message>
      <source>"{name}" saves a file, so no rule can be in it.</source>
      <translation>“{name}”用于保存文件，因此其中不能再放规则。</translation>
    </message>
    <message>
      <source>"{rule}" leaves that out now.</source>
      <translation>“{rule}”不再提取该项。</translation>
    </message>
    <message>
      <source>"{rule}" should not take this</source>
      <translation>“{rule}”不应提取此项</translation>
    </message>
    <message>
      <source>"{rule}" should take this too</source>
      <translation>“{rule}”也应提取此项</translation>
    </message>
    <message>
      <source>"{rule}" takes that too now.</source>
      <translation>“{rule}”现在也提取该项。</translation>
    </message>
    <message>
      <source>"{wanted}" had not appeared after {time}, and the page was read as it was.</source>
      <translation>{time}后“{wanted}”仍未出现，已按当时的内容读取页面。</translation>
    </message>
    <message>
      <source>"{word}" is too short or too common to tell pages apart.</source>
      <translation>“{word}”太短或太常见，无法用来区分页面。</translation>
    </message>
    <message>
      <source>&amp;About SpiderGUI</source>
      <translation>关于 SpiderGUI(&amp;A)</translation>
    </message>
    <message>
      <source>&amp;Continue</source>
      <translation>继续(&amp;C)</translation>
    </message>
    <message>
      <source>&amp;Copy</source>
      <translation>复制(&amp;C)</translation>
    </message>
    <message>
      <source>&amp;Dark</source>
      <translation>深色(&amp;D)</translation>
    </message>
    <message>
      <source>&amp;Edit</source>
      <translation>编辑(&amp;E)</translation>
    </message>
    <message>
      <source>&amp;Examples</source>
      <translation>示例(&amp;E)</translation>
    </message>
    <message>
      <source>&amp;Export…</source>
      <translation>导出(&amp;E)…</translation>
    </message>
    <message>
      <source>&amp;Fetch</source>
      <translation>获取(&amp;F)</translation>
    </message>
    <message>
      <source>&amp;File</source>
      <translation>文件(&amp;F)</translation>
    </message>
    <message>
      <source>&amp;Find</source>
      <translation>查找(&amp;F)</translation>
    </message>
    <message>
      <source>&amp;Help</source>
      <translation>帮助(&amp;H)</translation>
    </message>
    <message>
      <source>&amp;Job</source>
      <translation>任务(&amp;J)</translation>
    </message>
    <message>
      <source>&amp;Language</source>
      <translation>语言 / Language(&amp;L)</translation>
    </message>
    <message>
      <source>&amp;Light</source>
      <translation>浅色(&amp;L)</translation>
    </message>
    <message>
      <source>&amp;New Job</source>
      <translation>新建任务(&amp;N)</translation>
    </message>
    <message>
      <source>&amp;Open a Job…</source>
      <translation>打开任务(&amp;O)…</translation>
    </message>
    <message>
      <source>&amp;Pause</source>
      <translation>暂停(&amp;P)</translation>
    </message>
    <message>
      <source>&amp;Quit</source>
      <translation>退出(&amp;Q)</translation>
    </message>
    <message>
      <source>&amp;Redo</source>
      <translation>重做(&amp;R)</translation>
    </message>
    <message>
      <source>&amp;Resume</source>
      <translation>恢复(&amp;R)</translation>
    </message>
    <message>
      <source>&amp;Run</source>
      <translation>运行(&amp;R)</translation>
    </message>
    <message>
      <source>&amp;Save</source>
      <translation>保存(&amp;S)</translation>
    </message>
    <message>
      <source>&amp;Stop</source>
      <translation>停止(&amp;S)</translation>
    </message>
    <message>
      <source>&amp;Theme</source>
      <translation>外观(&amp;T)</translation>
    </message>
    <message>
      <source>&amp;Undo</source>
      <translation>撤销(&amp;U)</translation>
    </message>
    <message>
      <source>&amp;View</source>
      <translation>视图(&amp;V)</translation>
    </message>
    <message>
      <source>(empty)</source>
      <translation>（空）</translation>
    </message>
    <message>
      <source>, </source>
      <translation>、</translation>
    </message>
    <message>
      <source>, {troubled} in trouble</source>
      <translation>，{troubled} 个有问题</translation>
    </message>
    <message>
      <source>, {unread:,} not cleaned</source>
      <translation>，{unread:,} 行未能清洗</translation>
    </message>
    <message>
      <source>--table is for a database, and not for a file. {forms}</source>
      <translation>--table 仅用于数据库，不用于文件。{forms}</translation>
    </message>
    <message>
      <source>1   Paste a page’s address into the bar above and press Fetch, or start from a spreadsheet.</source>
      <translation>1   将页面网址粘贴到上方的地址栏并单击“获取”，或从电子表格开始。</translation>
    </message>
    <message>
      <source>2   Check the proposed table. Click anything on the page to add a column.</source>
      <translation>2   检查推荐的表格。单击页面上的任意内容即可添加一列。</translation>
    </message>
    <message>
      <source>3   Press Run, and export the rows to Excel, CSV or a database.</source>
      <translation>3   单击“运行”，再将数据导出到 Excel、CSV 或数据库。</translation>
    </message>
    <message>
      <source>&lt;b&gt;(.*?)&lt;/b&gt; takes what is in the brackets</source>
      <translation>&lt;b&gt;(.*?)&lt;/b&gt; 提取括号中的内容</translation>
    </message>
    <message>
      <source>A .csv, .tsv, .txt, .xlsx, .xls or .ods file. Each of its rows comes back.</source>
      <translation>.csv、.tsv、.txt、.xlsx、.xls 或 .ods 文件。其中每一行都会出现在结果中。</translation>
    </message>
    <message>
      <source>A .txt file has one value on each line</source>
      <translation>.txt 文件每行只有一个值</translation>
    </message>
    <message>
      <source>A CSS selector. If empty, a page is read once it has been still for half a second.</source>
      <translation>CSS 选择器。留空则在页面静止半秒后读取。</translation>
    </message>
    <message>
      <source>A JSON API</source>
      <translation>JSON API</translation>
    </message>
    <message>
      <source>A SQLite URL has three slashes and then a file, as in sqlite:///rows.db.</source>
      <translation>SQLite 的 URL 应为三个斜杠后接文件，例如 sqlite:///rows.db。</translation>
    </message>
    <message>
      <source>A blend of these</source>
      <translation>以上几种混合</translation>
    </message>
    <message>
      <source>A column</source>
      <translation>一列</translation>
    </message>
    <message>
      <source>A column from an example</source>
      <translation>根据示例添加列</translation>
    </message>
    <message>
      <source>A column that names each row, so that later runs can tell which have changed.</source>
      <translation>能唯一标识每一行的列，以便之后的运行判断哪些行有变化。</translation>
    </message>
    <message>
      <source>A cron line, in local time. 0 7 * * * is every day at 7:00.</source>
      <translation>cron 表达式，按本地时间。0 7 * * * 表示每天 7:00。</translation>
    </message>
    <message>
      <source>A feed, on a schedule</source>
      <translation>定时抓取订阅源</translation>
    </message>
    <message>
      <source>A file to download for each row</source>
      <translation>每行要下载的文件</translation>
    </message>
    <message>
      <source>A folder of example pages</source>
      <translation>存放示例页面的文件夹</translation>
    </message>
    <message>
      <source>A header in the command is not written as “Name: value”.</source>
      <translation>命令中有一个请求头不是“名称: 值”的形式。</translation>
    </message>
    <message>
      <source>A keyword to search a site for</source>
      <translation>用于站内搜索的关键词</translation>
    </message>
    <message>
      <source>A killed worker was stuck, so the crawl process was replaced.</source>
      <translation>已终止的工作线程未能退出，因此更换了抓取进程。</translation>
    </message>
    <message>
      <source>A link to each row’s own page</source>
      <translation>每行详情页的链接</translation>
    </message>
    <message>
      <source>A link trap: the path repeats "{name}/" again and again.</source>
      <translation>链接陷阱：路径中反复出现“{name}/”。</translation>
    </message>
    <message>
      <source>A list, its next pages and its detail pages</source>
      <translation>列表及其翻页和详情页</translation>
    </message>
    <message>
      <source>A list: one row for each match</source>
      <translation>列表：每个匹配一行</translation>
    </message>
    <message>
      <source>A new or existing SQLite file</source>
      <translation>新建或已有的 SQLite 文件</translation>
    </message>
    <message>
      <source>A page number or offset that counts up</source>
      <translation>递增的页码或偏移量</translation>
    </message>
    <message>
      <source>A quote in the command is never closed, so its end seems cut off. Copy it again.</source>
      <translation>命令中有引号未闭合，结尾可能被截断了。请重新复制。</translation>
    </message>
    <message>
      <source>A rule needs a name.</source>
      <translation>规则需要名称。</translation>
    </message>
    <message>
      <source>A rule that works here may miss on other pages. Try it on more before you run.</source>
      <translation>在此有效的规则，在其他页面上可能遗漏。运行前请多试几个页面。</translation>
    </message>
    <message>
      <source>A secret is kept for one site. Give the job its start address, then press Enter here.</source>
      <translation>密钥只为一个网站保存。请先填写任务的起始网址，再在此处按回车键。</translation>
    </message>
    <message>
      <source>A sheet holds {sheet_rows:,} rows under its header, so the rows go on in {later}.</source>
      <translation>每个工作表在表头下最多容纳 {sheet_rows:,} 行，其余的行续写在 {later} 中。</translation>
    </message>
    <message>
      <source>A spreadsheet in, the same spreadsheet out</source>
      <translation>输入电子表格，补全后输出</translation>
    </message>
    <message>
      <source>A table in a database</source>
      <translation>数据库中的表</translation>
    </message>
    <message>
      <source>A word in the command belongs to no option. Put plain quotes around a value with spaces.</source>
      <translation>命令中有一个词不属于任何选项。含空格的值请用半角引号括起来。</translation>
    </message>
    <message>
      <source>A worker that spends this long on one page is replaced.</source>
      <translation>在一个页面上耗时达到此值的工作线程会被替换。</translation>
    </message>
    <message>
      <source>API error</source>
      <translation>API 错误</translation>
    </message>
    <message>
      <source>Add Cleaning Step</source>
      <translation>添加清洗步骤</translation>
    </message>
    <message>
      <source>Add Examples</source>
      <translation>添加示例</translation>
    </message>
    <message>
      <source>Add Rule</source>
      <translation>添加规则</translation>
    </message>
    <message>
      <source>Add a R&amp;ule</source>
      <translation>添加规则(&amp;U)</translation>
    </message>
    <message>
      <source>Add a folder…</source>
      <translation>添加文件夹…</translation>
    </message>
    <message>
      <source>Add a rule, and what it finds appears here.</source>
      <translation>添加规则后，它找到的内容会显示在这里。</translation>
    </message>
    <message>
      <source>Add rule</source>
      <translation>添加规则</translation>
    </message>
    <message>
      <source>Added "{name}".{how}</source>
      <translation>已添加“{name}”。{how}</translation>
    </message>
    <message>
      <source>Added the column "{name}". {warnings}</source>
      <translation>已添加列“{name}”。{warnings}</translation>
    </message>
    <message>
      <source>Added to each address of the start pages’ sites as it is sent.</source>
      <translation>发送请求时附加到起始页所在网站的每个网址。</translation>
    </message>
    <message>
      <source>Address</source>
      <translation>网址</translation>
    </message>
    <message>
      <source>Address must contain</source>
      <translation>网址必须包含</translation>
    </message>
    <message>
      <source>Address must not contain</source>
      <translation>网址不得包含</translation>
    </message>
    <message>
      <source>Address of each row</source>
      <translation>每行的网址</translation>
    </message>
    <message>
      <source>Addresses</source>
      <translation>网址</translation>
    </message>
    <message>
      <source>Advice</source>
      <translation>建议</translation>
    </message>
    <message>
      <source>After a stall, a network fault or a busy server. The wait doubles from 1 s.</source>
      <translation>用于卡住、网络故障或服务器繁忙。等待时间从 1 秒起逐次加倍。</translation>
    </message>
    <message>
      <source>After its ?, the database's URL may have only: {names}.</source>
      <translation>数据库 URL 的 ? 之后只能有：{names}。</translation>
    </message>
    <message>
      <source>After {time} the page was still loading.</source>
      <translation>{time}后页面仍在加载。</translation>
    </message>
    <message>
      <source>After {time} the page was still waiting for {url}.</source>
      <translation>{time}后页面仍在等待 {url}。</translation>
    </message>
    <message>
      <source>All files (*)</source>
      <translation>所有文件 (*)</translation>
    </message>
    <message>
      <source>All rows</source>
      <translation>所有行</translation>
    </message>
    <message>
      <source>All rows of the latest run</source>
      <translation>最近一次运行的所有行</translation>
    </message>
    <message>
      <source>All, joined in one cell</source>
      <translation>全部合并到一个单元格</translation>
    </message>
    <message>
      <source>An earlier row has the same key.</source>
      <translation>前面已有主键相同的行。</translation>
    </message>
    <message>
      <source>An endless list that a script builds</source>
      <translation>由脚本生成的无限滚动列表</translation>
    </message>
    <message>
      <source>Another export is writing to {target}. Try again when it has ended.</source>
      <translation>另一个导出正在写入 {target}。请等它结束后重试。</translation>
    </message>
    <message>
      <source>Another program wrote to {target} meanwhile. Nothing was changed: try again.</source>
      <translation>其他程序在此期间写入了 {target}。未做任何更改，请重试。</translation>
    </message>
    <message>
      <source>Another window or terminal is running this job. You can watch it here, but not change it.</source>
      <translation>另一个窗口或终端正在运行此任务。这里只能查看，不能修改。</translation>
    </message>
    <message>
      <source>Any site</source>
      <translation>任何网站</translation>
    </message>
    <message>
      <source>Apply</source>
      <translation>应用</translation>
    </message>
    <message>
      <source>Arabic</source>
      <translation>阿拉伯文</translation>
    </message>
    <message>
      <source>Article: {names}</source>
      <translation>文章：{names}</translation>
    </message>
    <message>
      <source>As in the keyring</source>
      <translation>使用密钥环中的密码</translation>
    </message>
    <message>
      <source>As the &amp;System</source>
      <translation>跟随系统(&amp;S)</translation>
    </message>
    <message>
      <source>At a page without a new row. For lists with the newest first.</source>
      <translation>在没有新行的页面停止。适合最新内容在前的列表。</translation>
    </message>
    <message>
      <source>At an interval</source>
      <translation>按固定间隔</translation>
    </message>
    <message>
      <source>At most {most_cells_copied:,} cells can be copied. Select fewer, or use Export.</source>
      <translation>最多只能复制 {most_cells_copied:,} 个单元格。请少选一些，或使用“导出”。</translation>
    </message>
    <message>
      <source>At {time} every day</source>
      <translation>每天 {time}</translation>
    </message>
    <message>
      <source>At {time} on {days}</source>
      <translation>每{days} {time}</translation>
    </message>
    <message>
      <source>Attachments</source>
      <translation>附件</translation>
    </message>
    <message>
      <source>Attribute</source>
      <translation>属性</translation>
    </message>
    <message>
      <source>Automatic</source>
      <translation>自动</translation>
    </message>
    <message>
      <source>Automatic: {encoding}</source>
      <translation>自动：{encoding}</translation>
    </message>
    <message>
      <source>Back</source>
      <translation>后退</translation>
    </message>
    <message>
      <source>Baltic</source>
      <translation>波罗的海语言</translation>
    </message>
    <message>
      <source>Between two requests to one site. Small sites need it.</source>
      <translation>对同一网站两次请求的间隔。小网站尤其需要。</translation>
    </message>
    <message>
      <source>Binds the links found by “Follow every link”. A link that a rule follows may lead anywhere.</source>
      <translation>限制“跟进所有链接”发现的链接。规则跟进的链接不受此限。</translation>
    </message>
    <message>
      <source>Body</source>
      <translation>请求体</translation>
    </message>
    <message>
      <source>By a cron line</source>
      <translation>按 cron 表达式</translation>
    </message>
    <message>
      <source>By the cron line {line}</source>
      <translation>按 cron 表达式 {line}</translation>
    </message>
    <message>
      <source>CSS selector</source>
      <translation>CSS 选择器</translation>
    </message>
    <message>
      <source>CSS selectors
    h1    an element
    li.book    with a class
    #price    with an id
    h3 a    one inside another
    + dd    the element after the parent rule’s
    td:lexbor-contains("Price") + td    the element after a label
    :scope    the parent rule’s own element

Regex, on the source as it is shown
    &lt;b&gt;(.*?)&lt;/b&gt;    what lies between two things
    (\d+)    digits
    \s*    any white space
    (?P&lt;name&gt;…)    a column of its own</source>
      <translation>CSS 选择器
    h1    某种元素
    li.book    带某个 class
    #price    带某个 id
    h3 a    位于另一元素之内
    + dd    上级规则的元素之后的元素
    td:lexbor-contains("价格") + td    某段文字之后的元素
    :scope    上级规则自身的元素

正则表达式，作用于所显示的源代码
    &lt;b&gt;(.*?)&lt;/b&gt;    两者之间的内容
    (\d+)    数字
    \s*    任意空白
    (?P&lt;name&gt;…)    单独成为一列</translation>
    </message>
    <message>
      <source>Cancel</source>
      <translation>取消</translation>
    </message>
    <message>
      <source>Cell</source>
      <translation>单元格</translation>
    </message>
    <message>
      <source>Central European</source>
      <translation>中欧语言</translation>
    </message>
    <message>
      <source>Change the Schedule</source>
      <translation>更改定时</translation>
    </message>
    <message>
      <source>Change {label}</source>
      <translation>更改{label}</translation>
    </message>
    <message>
      <source>Change {title}</source>
      <translation>更改{title}</translation>
    </message>
    <message>
      <source>Changed</source>
      <translation>有变化</translation>
    </message>
    <message>
      <source>Changed since the earlier pages were fetched: {names}. If the site shows other content for that, start a new run.</source>
      <translation>获取之前的页面后，以下内容已更改：{names}。如果网站因此显示不同的内容，请开始新的运行。</translation>
    </message>
    <message>
      <source>Change…</source>
      <translation>更改…</translation>
    </message>
    <message>
      <source>Chart of pages and errors over time</source>
      <translation>页面数和错误数随时间变化的图表</translation>
    </message>
    <message>
      <source>Choose from: {names}.</source>
      <translation>可选：{names}。</translation>
    </message>
    <message>
      <source>Chromium's sandbox does not work for the user root. Start SpiderGUI as another user.</source>
      <translation>Chromium 的沙盒不支持 root 用户。请以其他用户身份启动 SpiderGUI。</translation>
    </message>
    <message>
      <source>Chromium's sandbox needs user namespaces, which this system forbids.</source>
      <translation>Chromium 的沙盒需要用户命名空间，而本系统禁用了该功能。</translation>
    </message>
    <message>
      <source>Clean</source>
      <translation>清洗</translation>
    </message>
    <message>
      <source>Clear</source>
      <translation>清空</translation>
    </message>
    <message>
      <source>Click any value to make it a column.</source>
      <translation>单击任意值即可设为一列。</translation>
    </message>
    <message>
      <source>Click anything on the page to make it a column.</source>
      <translation>单击页面上的任意内容即可设为一列。</translation>
    </message>
    <message>
      <source>Click anything on the page to make it a column. If it stands in a list, you get a row for each item.

“Add rule” has other ways: from an example value, or by writing a CSS selector, a regex or a JSON path.</source>
      <translation>单击页面上的任意内容即可设为一列。如果它位于列表中，每一项都会成为一行。

“添加规则”中还有其他方式：根据示例值添加，或编写 CSS 选择器、正则表达式、JSON 路径。</translation>
    </message>
    <message>
      <source>Click for more rows</source>
      <translation>单击加载更多行</translation>
    </message>
    <message>
      <source>Click in the source to make a rule from the element there.</source>
      <translation>在源代码中单击，即可用该处的元素创建规则。</translation>
    </message>
    <message>
      <source>Close</source>
      <translation>关闭</translation>
    </message>
    <message>
      <source>Column</source>
      <translation>列</translation>
    </message>
    <message>
      <source>Columns</source>
      <translation>列</translation>
    </message>
    <message>
      <source>Columns on many pages</source>
      <translation>各列在多个页面上的情况</translation>
    </message>
    <message>
      <source>Comes after</source>
      <translation>前面的文本</translation>
    </message>
    <message>
      <source>Comes before</source>
      <translation>后面的文本</translation>
    </message>
    <message>
      <source>Compared with the runs before</source>
      <translation>与之前的运行相比</translation>
    </message>
    <message>
      <source>Compute PageRank every</source>
      <translation>PageRank 计算间隔</translation>
    </message>
    <message>
      <source>Connecting…</source>
      <translation>正在连接…</translation>
    </message>
    <message>
      <source>Continue</source>
      <translation>继续</translation>
    </message>
    <message>
      <source>Copy with &amp;Headings</source>
      <translation>连同表头复制(&amp;H)</translation>
    </message>
    <message>
      <source>Correct Rule</source>
      <translation>纠正规则</translation>
    </message>
    <message>
      <source>Count up by</source>
      <translation>步长</translation>
    </message>
    <message>
      <source>Counting a parameter up</source>
      <translation>递增参数</translation>
    </message>
    <message>
      <source>Counting it up by the rows</source>
      <translation>按行数递增参数</translation>
    </message>
    <message>
      <source>Crawl the whole site, and not only the links that your rules follow.</source>
      <translation>抓取整个网站，而不只是规则跟进的链接。</translation>
    </message>
    <message>
      <source>Cron line</source>
      <translation>cron 表达式</translation>
    </message>
    <message>
      <source>Cut off</source>
      <translation>意外中断</translation>
    </message>
    <message>
      <source>Cut off before the end. Run the job again to go on.</source>
      <translation>运行意外中断。再次运行任务即可继续。</translation>
    </message>
    <message>
      <source>Cyrillic</source>
      <translation>西里尔文</translation>
    </message>
    <message>
      <source>DMY, MDY or %d.%m.%Y</source>
      <translation>DMY、MDY 或 %d.%m.%Y</translation>
    </message>
    <message>
      <source>Data</source>
      <translation>数据</translation>
    </message>
    <message>
      <source>Database</source>
      <translation>数据库</translation>
    </message>
    <message>
      <source>Database URL</source>
      <translation>数据库 URL</translation>
    </message>
    <message>
      <source>Deciding words</source>
      <translation>判定依据词</translation>
    </message>
    <message>
      <source>Decimal mark</source>
      <translation>小数点</translation>
    </message>
    <message>
      <source>Delay</source>
      <translation>请求间隔</translation>
    </message>
    <message>
      <source>Delete It Anyway</source>
      <translation>仍然删除</translation>
    </message>
    <message>
      <source>Depth</source>
      <translation>深度</translation>
    </message>
    <message>
      <source>Design</source>
      <translation>设计</translation>
    </message>
    <message>
      <source>Detail page</source>
      <translation>详情页</translation>
    </message>
    <message>
      <source>Did you mean "{name}"?</source>
      <translation>是否想写“{name}”？</translation>
    </message>
    <message>
      <source>Discard</source>
      <translation>不保存</translation>
    </message>
    <message>
      <source>Dismiss</source>
      <translation>关闭</translation>
    </message>
    <message>
      <source>Doing</source>
      <translation>当前操作</translation>
    </message>
    <message>
      <source>Done</source>
      <translation>已完成</translation>
    </message>
    <message>
      <source>Done and failed pages together. Raise it later to go on.</source>
      <translation>已完成和失败的页面合计。之后可调高以继续。</translation>
    </message>
    <message>
      <source>Double-click a row to preview its detail page.</source>
      <translation>双击一行可预览其详情页。</translation>
    </message>
    <message>
      <source>Download Files</source>
      <translation>下载文件</translation>
    </message>
    <message>
      <source>Download each file</source>
      <translation>下载每个文件</translation>
    </message>
    <message>
      <source>Download the file</source>
      <translation>下载文件</translation>
    </message>
    <message>
      <source>Download the file at this address</source>
      <translation>下载此网址的文件</translation>
    </message>
    <message>
      <source>Download the linked file</source>
      <translation>下载链接的文件</translation>
    </message>
    <message>
      <source>Download this image</source>
      <translation>下载此图片</translation>
    </message>
    <message>
      <source>Draw again</source>
      <translation>重新绘制</translation>
    </message>
    <message>
      <source>Drawing the page…</source>
      <translation>正在绘制页面…</translation>
    </message>
    <message>
      <source>Drawing this page was given up after {patience_seconds} s.</source>
      <translation>绘制此页面超过 {patience_seconds} 秒，已放弃。</translation>
    </message>
    <message>
      <source>Drop, and count, the rows in which this column is empty.</source>
      <translation>丢弃此列为空的行，并计数。</translation>
    </message>
    <message>
      <source>Each match, as a row</source>
      <translation>逐个，每个匹配一行</translation>
    </message>
    <message>
      <source>Each of its rows is a single cell</source>
      <translation>它的每一行都只有一个单元格</translation>
    </message>
    <message>
      <source>Each row also gets, from its own page: {rules}.</source>
      <translation>每行还会从其详情页得到：{rules}。</translation>
    </message>
    <message>
      <source>Each run’s new and changed rows, beside the job. Such as news-{{date}}.csv.</source>
      <translation>每次运行新增和有变化的行，存放在任务旁。例如 news-{{date}}.csv。</translation>
    </message>
    <message>
      <source>Edit Cleaning</source>
      <translation>编辑清洗步骤</translation>
    </message>
    <message>
      <source>Edit Column</source>
      <translation>编辑列</translation>
    </message>
    <message>
      <source>Edit Rule</source>
      <translation>编辑规则</translation>
    </message>
    <message>
      <source>Edit as &amp;Text…</source>
      <translation>以文本编辑(&amp;T)…</translation>
    </message>
    <message>
      <source>Edit as Text</source>
      <translation>以文本编辑</translation>
    </message>
    <message>
      <source>Edit as text</source>
      <translation>以文本编辑</translation>
    </message>
    <message>
      <source>Encoding</source>
      <translation>编码</translation>
    </message>
    <message>
      <source>Enter a secret</source>
      <translation>输入密钥</translation>
    </message>
    <message>
      <source>Enter makes a value a column. Left and Right fold and unfold.</source>
      <translation>按回车键把值设为一列，按左右方向键折叠和展开。</translation>
    </message>
    <message>
      <source>Enter picks an element, and Left goes to the one around it.</source>
      <translation>按回车键选取元素，按左方向键转到上层元素。</translation>
    </message>
    <message>
      <source>Enter the secret {name}</source>
      <translation>输入密钥 {name}</translation>
    </message>
    <message>
      <source>Enter…</source>
      <translation>输入…</translation>
    </message>
    <message>
      <source>Errors</source>
      <translation>错误</translation>
    </message>
    <message>
      <source>Every day</source>
      <translation>每天</translation>
    </message>
    <message>
      <source>Every hour</source>
      <translation>每小时</translation>
    </message>
    <message>
      <source>Every minute</source>
      <translation>每分钟</translation>
    </message>
    <message>
      <source>Every record of all runs, once</source>
      <translation>历次运行的全部记录（去重）</translation>
    </message>
    <message>
      <source>Every {days:g} days</source>
      <translation>每 {days:g} 天</translation>
    </message>
    <message>
      <source>Every {hours:g} hours</source>
      <translation>每 {hours:g} 小时</translation>
    </message>
    <message>
      <source>Every {minutes:g} minutes</source>
      <translation>每 {minutes:g} 分钟</translation>
    </message>
    <message>
      <source>Every##interval</source>
      <translation>每隔</translation>
    </message>
    <message>
      <source>Excel holds {cell_units:,} characters in a cell. The rest of {count:,} longer cells is on the sheet "Long cells".</source>
      <translation>Excel 的单元格最多容纳 {cell_units:,} 个字符。有 {count:,} 个单元格超长，其余内容见工作表“Long cells”。</translation>
    </message>
    <message>
      <source>Excel workbook</source>
      <translation>Excel 工作簿</translation>
    </message>
    <message>
      <source>Export</source>
      <translation>导出</translation>
    </message>
    <message>
      <source>Export the rows</source>
      <translation>导出数据</translation>
    </message>
    <message>
      <source>Export to</source>
      <translation>导出到</translation>
    </message>
    <message>
      <source>Export to another name, or use `spidergui export` with --force to replace the file anyway.</source>
      <translation>请导出到其他文件名，或使用 `spidergui export` 并加上 --force 强制替换该文件。</translation>
    </message>
    <message>
      <source>Exported</source>
      <translation>导出内容</translation>
    </message>
    <message>
      <source>Exported at</source>
      <translation>导出时间</translation>
    </message>
    <message>
      <source>Exported {count:,} rows to {target}</source>
      <translation>已将 {count:,} 行导出到 {target}</translation>
    </message>
    <message>
      <source>Exporting the rows…</source>
      <translation>正在导出数据…</translation>
    </message>
    <message>
      <source>Export…</source>
      <translation>导出…</translation>
    </message>
    <message>
      <source>Failed</source>
      <translation>失败</translation>
    </message>
    <message>
      <source>Fetch a page first.</source>
      <translation>请先获取一个页面。</translation>
    </message>
    <message>
      <source>Fetching a detail page…</source>
      <translation>正在获取详情页…</translation>
    </message>
    <message>
      <source>Fetching a few of the linked pages…</source>
      <translation>正在获取几个链接的页面…</translation>
    </message>
    <message>
      <source>Fetching the first page in it…</source>
      <translation>正在获取其中的第一个页面…</translation>
    </message>
    <message>
      <source>Fetching {url}…</source>
      <translation>正在获取 {url}…</translation>
    </message>
    <message>
      <source>Field ▾</source>
      <translation>字段 ▾</translation>
    </message>
    <message>
      <source>File</source>
      <translation>文件</translation>
    </message>
    <message>
      <source>File to download</source>
      <translation>要下载的文件</translation>
    </message>
    <message>
      <source>Find</source>
      <translation>查找</translation>
    </message>
    <message>
      <source>Find by</source>
      <translation>查找方式</translation>
    </message>
    <message>
      <source>Find##a part of an article</source>
      <translation>查找</translation>
    </message>
    <message>
      <source>Finished</source>
      <translation>已完成</translation>
    </message>
    <message>
      <source>Finished at the page limit</source>
      <translation>达到页面数上限，已结束</translation>
    </message>
    <message>
      <source>Finished at the page limit. Raise it to go on.</source>
      <translation>已达到页面数上限。调高上限即可继续。</translation>
    </message>
    <message>
      <source>Finished at the time limit</source>
      <translation>达到时间上限，已结束</translation>
    </message>
    <message>
      <source>Finished at the time limit. Raise it to go on.</source>
      <translation>已达到时间上限。调高上限即可继续。</translation>
    </message>
    <message>
      <source>Finished: no page is left to fetch.</source>
      <translation>已完成：没有待抓取的页面。</translation>
    </message>
    <message>
      <source>Folders, files or addresses. Each of several folders is a topic of its own.</source>
      <translation>文件夹、文件或网址。有多个文件夹时，每个各为一个主题。</translation>
    </message>
    <message>
      <source>Follow</source>
      <translation>跟进</translation>
    </message>
    <message>
      <source>Follow each link</source>
      <translation>跟进每个链接</translation>
    </message>
    <message>
      <source>Follow every link</source>
      <translation>跟进所有链接</translation>
    </message>
    <message>
      <source>Follow this link to each row’s own page</source>
      <translation>跟进此链接，进入每行的详情页</translation>
    </message>
    <message>
      <source>Followed</source>
      <translation>是否跟进</translation>
    </message>
    <message>
      <source>Following the link that is found</source>
      <translation>跟进找到的链接</translation>
    </message>
    <message>
      <source>For</source>
      <translation>用时</translation>
    </message>
    <message>
      <source>For a whole site, or its top levels. The usual choice.</source>
      <translation>适合整个网站或其前几层。通常选这一项。</translation>
    </message>
    <message>
      <source>For any program. Excel drops the zeros of codes such as 000123 from a CSV, so give it a workbook.</source>
      <translation>适用于任何程序。Excel 打开 CSV 时会去掉 000123 这类编号开头的零，因此用 Excel 时请导出工作簿。</translation>
    </message>
    <message>
      <source>For content that scripts build. It is much slower than plain fetching.</source>
      <translation>用于由脚本生成的内容。比直接获取慢得多。</translation>
    </message>
    <message>
      <source>For start pages and their next pages. With form fields or a JSON body it is POST.</source>
      <translation>用于起始页及其下一页。有表单字段或 JSON 请求体时为 POST。</translation>
    </message>
    <message>
      <source>For the pages that a site itself points to most.</source>
      <translation>适合网站自身链接得最多的页面。</translation>
    </message>
    <message>
      <source>Forget the &amp;Login…</source>
      <translation>清除登录信息(&amp;L)…</translation>
    </message>
    <message>
      <source>Forget the Login</source>
      <translation>清除登录信息</translation>
    </message>
    <message>
      <source>Forget the Login…</source>
      <translation>清除登录信息…</translation>
    </message>
    <message>
      <source>Forget the login at {site}? Every job on this computer that uses it will need a new one.</source>
      <translation>清除 {site} 的登录信息吗？本机上用到它的任务都需要重新登录。</translation>
    </message>
    <message>
      <source>Form fields</source>
      <translation>表单字段</translation>
    </message>
    <message>
      <source>Found on</source>
      <translation>来源页面</translation>
    </message>
    <message>
      <source>Found {count:,} pages.</source>
      <translation>找到 {count:,} 个页面。</translation>
    </message>
    <message>
      <source>Found {title}. {warnings}</source>
      <translation>找到 {title}。{warnings}</translation>
    </message>
    <message>
      <source>Free All</source>
      <translation>全部清理</translation>
    </message>
    <message>
      <source>Free Those of Other Runs</source>
      <translation>清理其他运行的页面</translation>
    </message>
    <message>
      <source>Fri</source>
      <translation>周五</translation>
    </message>
    <message>
      <source>From 0 to 1. Lower it and run again to bring them back.</source>
      <translation>0 到 1。调低后再次运行，即可找回这些链接。</translation>
    </message>
    <message>
      <source>From an example value…</source>
      <translation>根据示例值…</translation>
    </message>
    <message>
      <source>From the start of one run to that of the next.</source>
      <translation>从一次运行开始到下一次运行开始。</translation>
    </message>
    <message>
      <source>Full-width to half-width</source>
      <translation>全角转半角</translation>
    </message>
    <message>
      <source>GET sends no body. Choose POST, or put the fields into the address.</source>
      <translation>GET 不发送请求体。请选择 POST，或把字段写入网址。</translation>
    </message>
    <message>
      <source>Give each order that should count a weight. Its scores are brought between 0 and 1.</source>
      <translation>为要计入的每种顺序设置权重。其得分会归一到 0 至 1 之间。</translation>
    </message>
    <message>
      <source>Give the address of a page first, so that SpiderGUI knows where to log in.</source>
      <translation>请先填写网址，SpiderGUI 才知道在哪里登录。</translation>
    </message>
    <message>
      <source>Give up on a page after</source>
      <translation>单个页面超时</translation>
    </message>
    <message>
      <source>Go to the &amp;Address</source>
      <translation>转到地址栏(&amp;A)</translation>
    </message>
    <message>
      <source>Going on with the interrupted run.</source>
      <translation>继续被中断的运行。</translation>
    </message>
    <message>
      <source>Going on.</source>
      <translation>已继续。</translation>
    </message>
    <message>
      <source>Greek</source>
      <translation>希腊文</translation>
    </message>
    <message>
      <source>Headers</source>
      <translation>请求头</translation>
    </message>
    <message>
      <source>Headings</source>
      <translation>表头</translation>
    </message>
    <message>
      <source>Hebrew</source>
      <translation>希伯来文</translation>
    </message>
    <message>
      <source>Hide the saved page</source>
      <translation>隐藏已保存的页面</translation>
    </message>
    <message>
      <source>Hold the crawl, or let it go on</source>
      <translation>暂停或继续抓取</translation>
    </message>
    <message>
      <source>How many links away from a start page. A next page adds none.</source>
      <translation>距起始页的链接层数。下一页不计入。</translation>
    </message>
    <message>
      <source>How to ask</source>
      <translation>如何请求</translation>
    </message>
    <message>
      <source>How to crawl</source>
      <translation>如何抓取</translation>
    </message>
    <message>
      <source>I am logged in</source>
      <translation>我已登录</translation>
    </message>
    <message>
      <source>If empty, use</source>
      <translation>为空时填入</translation>
    </message>
    <message>
      <source>If that is part of the values, let the file's name end in .txt; if not, add the missing headings.</source>
      <translation>如果它是值的一部分，请将扩展名改为 .txt；否则请补上缺少的表头。</translation>
    </message>
    <message>
      <source>If the page failed because the login has expired, log in again.</source>
      <translation>如果是登录过期导致页面加载失败，请重新登录。</translation>
    </message>
    <message>
      <source>Importance kept up to date with each page (OPIC), for large crawls.</source>
      <translation>每抓一页即更新重要性（OPIC），适合大规模抓取。</translation>
    </message>
    <message>
      <source>In the browser's Network panel, right-click one request and choose Copy ▸ Copy as cURL.</source>
      <translation>请在浏览器的“网络”面板中右键单击一个请求，选择“复制 ▸ 以 cURL 格式复制”。</translation>
    </message>
    <message>
      <source>Inside</source>
      <translation>所在范围</translation>
    </message>
    <message>
      <source>Interval</source>
      <translation>间隔</translation>
    </message>
    <message>
      <source>Irrelevant examples</source>
      <translation>不相关示例</translation>
    </message>
    <message>
      <source>It also changes {count:,} other pages:</source>
      <translation>它还会改变另外 {count:,} 个页面：</translation>
    </message>
    <message>
      <source>It does not run by itself: {no_schedule}</source>
      <translation>不会自动运行：{no_schedule}</translation>
    </message>
    <message>
      <source>It has five fields: minute, hour, day, month and weekday. "0 7 * * *" is every day at 7:00.</source>
      <translation>它有五个字段：分、时、日、月、星期。“0 7 * * *”表示每天 7:00。</translation>
    </message>
    <message>
      <source>It has more than the limit of {limit:,} files.</source>
      <translation>其中的文件超过 {limit:,} 个的上限。</translation>
    </message>
    <message>
      <source>It loses {count:,} other values that it had.</source>
      <translation>它会失去原有的另外 {count:,} 个值。</translation>
    </message>
    <message>
      <source>It needs a display, and there is none.</source>
      <translation>它需要图形界面，而当前没有。</translation>
    </message>
    <message>
      <source>It passes every filter.</source>
      <translation>符合所有筛选条件。</translation>
    </message>
    <message>
      <source>It redirects to {target}, which is no http or https address that can be followed.</source>
      <translation>重定向到 {target}，这不是可跟进的 http 或 https 网址。</translation>
    </message>
    <message>
      <source>It runs only when you press Run.</source>
      <translation>仅在单击“运行”时运行。</translation>
    </message>
    <message>
      <source>Its author</source>
      <translation>作者</translation>
    </message>
    <message>
      <source>Its rows were dropped, because earlier rows have the same key.</source>
      <translation>其结果行已丢弃，因为前面已有主键相同的行。</translation>
    </message>
    <message>
      <source>Its rows were dropped, because the required "{lacks}" is empty.</source>
      <translation>其结果行已丢弃，因为必填列“{lacks}”为空。</translation>
    </message>
    <message>
      <source>Its rules, start pages or headers have changed, so it cannot go on.</source>
      <translation>规则、起始页或请求头已更改，因此无法继续。</translation>
    </message>
    <message>
      <source>Its score for the topic is {score:.2f}, which is under the threshold.</source>
      <translation>主题得分为 {score:.2f}，低于阈值。</translation>
    </message>
    <message>
      <source>Its score for the topic is {score:.2f}.</source>
      <translation>主题得分为 {score:.2f}。</translation>
    </message>
    <message>
      <source>Its value on this page</source>
      <translation>它在此页面上的值</translation>
    </message>
    <message>
      <source>JSON body</source>
      <translation>JSON 请求体</translation>
    </message>
    <message>
      <source>JSON has no value such as {value}. Put it in quotes.</source>
      <translation>JSON 中没有 {value} 这样的值。请加上引号。</translation>
    </message>
    <message>
      <source>JSON in a script, {title}</source>
      <translation>脚本中的 JSON，{title}</translation>
    </message>
    <message>
      <source>JSON path</source>
      <translation>JSON 路径</translation>
    </message>
    <message>
      <source>JSON tree</source>
      <translation>JSON 树</translation>
    </message>
    <message>
      <source>Japanese</source>
      <translation>日文</translation>
    </message>
    <message>
      <source>Job</source>
      <translation>任务</translation>
    </message>
    <message>
      <source>Jobs</source>
      <translation>任务</translation>
    </message>
    <message>
      <source>Jobs (*.toml)</source>
      <translation>任务 (*.toml)</translation>
    </message>
    <message>
      <source>Keep</source>
      <translation>保存</translation>
    </message>
    <message>
      <source>Keep HTML</source>
      <translation>保留 HTML</translation>
    </message>
    <message>
      <source>Keep the File</source>
      <translation>保留文件</translation>
    </message>
    <message>
      <source>Keep the Old Data</source>
      <translation>保留旧数据</translation>
    </message>
    <message>
      <source>Keep the last</source>
      <translation>保留最近</translation>
    </message>
    <message>
      <source>Keep the password in this computer’s keyring</source>
      <translation>将密码存入本机的密钥环</translation>
    </message>
    <message>
      <source>Kept in the system's keyring, for {host} alone: {names}.</source>
      <translation>已存入系统密钥环，仅用于 {host}：{names}。</translation>
    </message>
    <message>
      <source>Key</source>
      <translation>主键</translation>
    </message>
    <message>
      <source>Key column</source>
      <translation>主键列</translation>
    </message>
    <message>
      <source>Korean</source>
      <translation>韩文</translation>
    </message>
    <message>
      <source>Largest site first</source>
      <translation>最大的网站优先</translation>
    </message>
    <message>
      <source>Last run</source>
      <translation>上次运行</translation>
    </message>
    <message>
      <source>Later</source>
      <translation>稍后</translation>
    </message>
    <message>
      <source>Later run</source>
      <translation>之后的运行</translation>
    </message>
    <message>
      <source>Leave out the pages that a site asks crawlers not to fetch.</source>
      <translation>不抓取网站禁止爬虫访问的页面。</translation>
    </message>
    <message>
      <source>Left out {count:,} empty rows in {file}.</source>
      <translation>已略去 {file} 中的 {count:,} 个空行。</translation>
    </message>
    <message>
      <source>Left out {count:,} rows above the headings in {file}, starting with {first}.</source>
      <translation>已略去 {file} 中表头上方的 {count:,} 行，第一行是 {first}。</translation>
    </message>
    <message>
      <source>Like most linked-to, but links from important pages count more.</source>
      <translation>类似“被链接最多”，但来自重要页面的链接权重更高。</translation>
    </message>
    <message>
      <source>Links</source>
      <translation>链接</translation>
    </message>
    <message>
      <source>Links ({followed:,} followed, {refused:,} not)</source>
      <translation>链接（跟进 {followed:,}，不跟进 {refused:,}）</translation>
    </message>
    <message>
      <source>List page</source>
      <translation>列表页</translation>
    </message>
    <message>
      <source>Load images and styles</source>
      <translation>加载图片和样式</translation>
    </message>
    <message>
      <source>Load more at most</source>
      <translation>最多加载</translation>
    </message>
    <message>
      <source>Load this page to try the rules on</source>
      <translation>加载此页面以试用规则</translation>
    </message>
    <message>
      <source>Log</source>
      <translation>日志</translation>
    </message>
    <message>
      <source>Log &amp;In…</source>
      <translation>登录(&amp;I)…</translation>
    </message>
    <message>
      <source>Log In</source>
      <translation>登录</translation>
    </message>
    <message>
      <source>Log In Again…</source>
      <translation>重新登录…</translation>
    </message>
    <message>
      <source>Log In – SpiderGUI</source>
      <translation>登录 – SpiderGUI</translation>
    </message>
    <message>
      <source>Log In…</source>
      <translation>登录…</translation>
    </message>
    <message>
      <source>Log in again, and the run goes on by itself. If only this page is closed to you, skip it.</source>
      <translation>重新登录后，运行会自动继续。如果只是无权访问此页面，请跳过它。</translation>
    </message>
    <message>
      <source>Log in as you always do, until you see the pages that you want. SpiderGUI keeps only the cookies of {sites}, and never your password.</source>
      <translation>请照常登录，直到看见所需的页面。SpiderGUI 只保存 {sites} 的 Cookie，绝不保存密码。</translation>
    </message>
    <message>
      <source>Log in at</source>
      <translation>登录页面</translation>
    </message>
    <message>
      <source>Log in with the browser window that has opened, and then press “I am logged in” there.</source>
      <translation>请在已打开的浏览器窗口中登录，然后单击其中的“我已登录”。</translation>
    </message>
    <message>
      <source>Log in with the browser window that opens, and then press “I am logged in” there.</source>
      <translation>请在即将打开的浏览器窗口中登录，然后单击其中的“我已登录”。</translation>
    </message>
    <message>
      <source>Log in with your own browser instead, copy a request as cURL there, and choose Job ▸ Paste as cURL or run `spidergui curl`.</source>
      <translation>请改用自己的浏览器登录，在其中以 cURL 格式复制一个请求，再选择“任务 ▸ 粘贴 cURL”或运行 `spidergui curl`。</translation>
    </message>
    <message>
      <source>Looking for pages…</source>
      <translation>正在查找页面…</translation>
    </message>
    <message>
      <source>Looking for pages… {count}</source>
      <translation>正在查找页面… {count}</translation>
    </message>
    <message>
      <source>Looking whether its scripts build a list…</source>
      <translation>正在检查页面脚本是否会生成列表…</translation>
    </message>
    <message>
      <source>Made under earlier rules: its page is no longer stored, so it could not be rebuilt.</source>
      <translation>按之前的规则生成：其页面已不再保存，因此无法重建。</translation>
    </message>
    <message>
      <source>Make a regex for the selection</source>
      <translation>为所选内容生成正则表达式</translation>
    </message>
    <message>
      <source>Make a rule from: </source>
      <translation>用此元素创建规则：</translation>
    </message>
    <message>
      <source>Make the selected text a column…</source>
      <translation>把所选文本设为一列…</translation>
    </message>
    <message>
      <source>Make this a column</source>
      <translation>设为一列</translation>
    </message>
    <message>
      <source>Many pages</source>
      <translation>多页测试</translation>
    </message>
    <message>
      <source>Many pages ({count})</source>
      <translation>多页测试（{count}）</translation>
    </message>
    <message>
      <source>Marked {count:,} pages {verdict}, and reordered the waiting links.</source>
      <translation>已将 {count:,} 个页面标记为{verdict}，并重排了待抓取的链接。</translation>
    </message>
    <message>
      <source>Mend</source>
      <translation>修复</translation>
    </message>
    <message>
      <source>Mend Rule</source>
      <translation>修复规则</translation>
    </message>
    <message>
      <source>Mend the Rule</source>
      <translation>修复规则</translation>
    </message>
    <message>
      <source>Mend the job before you log in. {error}</source>
      <translation>登录前请先修正任务。{error}</translation>
    </message>
    <message>
      <source>Mend the job first. {error}</source>
      <translation>请先修正任务。{error}</translation>
    </message>
    <message>
      <source>Mend this first. {error}</source>
      <translation>请先修正此问题。{error}</translation>
    </message>
    <message>
      <source>Mended the rule for "{column}".</source>
      <translation>已修复“{column}”的规则。</translation>
    </message>
    <message>
      <source>Method</source>
      <translation>请求方法</translation>
    </message>
    <message>
      <source>Minimise</source>
      <translation>最小化</translation>
    </message>
    <message>
      <source>Mon</source>
      <translation>周一</translation>
    </message>
    <message>
      <source>Most important first (PageRank)</source>
      <translation>最重要的优先（PageRank）</translation>
    </message>
    <message>
      <source>Most important first (quick)</source>
      <translation>最重要的优先（快速）</translation>
    </message>
    <message>
      <source>Most linked-to first</source>
      <translation>被链接最多的优先</translation>
    </message>
    <message>
      <source>Most on-topic first</source>
      <translation>最切合主题的优先</translation>
    </message>
    <message>
      <source>Move Rule</source>
      <translation>移动规则</translation>
    </message>
    <message>
      <source>Move the rule down</source>
      <translation>下移规则</translation>
    </message>
    <message>
      <source>Move the rule up</source>
      <translation>上移规则</translation>
    </message>
    <message>
      <source>Name</source>
      <translation>名称</translation>
    </message>
    <message>
      <source>Name of the column</source>
      <translation>列名</translation>
    </message>
    <message>
      <source>Name: value</source>
      <translation>名称: 值</translation>
    </message>
    <message>
      <source>Nearest to the start first</source>
      <translation>离起始页近的优先</translation>
    </message>
    <message>
      <source>Never by itself</source>
      <translation>不自动运行</translation>
    </message>
    <message>
      <source>New</source>
      <translation>新增</translation>
    </message>
    <message>
      <source>New and changed rows</source>
      <translation>新增和有变化的行</translation>
    </message>
    <message>
      <source>New job</source>
      <translation>新任务</translation>
    </message>
    <message>
      <source>New or changed</source>
      <translation>新增或有变化</translation>
    </message>
    <message>
      <source>Newest links first</source>
      <translation>最新发现的链接优先</translation>
    </message>
    <message>
      <source>Next miss</source>
      <translation>下一处遗漏</translation>
    </message>
    <message>
      <source>Next page</source>
      <translation>下一页</translation>
    </message>
    <message>
      <source>Next run</source>
      <translation>下次运行</translation>
    </message>
    <message>
      <source>Next run: {when}</source>
      <translation>下次运行：{when}</translation>
    </message>
    <message>
      <source>No address of a file was found there.</source>
      <translation>那里没有找到文件的网址。</translation>
    </message>
    <message>
      <source>No field stands out on this page.</source>
      <translation>此页面上没有明显的字段。</translation>
    </message>
    <message>
      <source>No field was found on this page. Click a value, or type one, to make a column.</source>
      <translation>此页面上未找到字段。单击或输入一个值即可生成一列。</translation>
    </message>
    <message>
      <source>No job is scheduled. Open one, and choose Job &gt; Schedule.</source>
      <translation>没有定时任务。请打开一个任务，然后选择“任务 ▸ 定时”。</translation>
    </message>
    <message>
      <source>No link has been skipped.</source>
      <translation>没有跳过的链接。</translation>
    </message>
    <message>
      <source>No link to a next page was found.</source>
      <translation>未找到下一页的链接。</translation>
    </message>
    <message>
      <source>No link to a next page was found. A pager that only runs a script cannot be followed.</source>
      <translation>未找到下一页的链接。仅靠脚本实现的翻页无法跟进。</translation>
    </message>
    <message>
      <source>No linked page could be loaded. {fault}</source>
      <translation>链接的页面均无法加载。{fault}</translation>
    </message>
    <message>
      <source>No list of records was found, so these rules take the reply as one row.</source>
      <translation>未找到记录列表，因此这些规则把整个响应作为一行。</translation>
    </message>
    <message>
      <source>No main list or table was found, so these rules take the page as an article.</source>
      <translation>未找到主要的列表或表格，因此这些规则把页面作为文章处理。</translation>
    </message>
    <message>
      <source>No page has been read yet.</source>
      <translation>还没有读取任何页面。</translation>
    </message>
    <message>
      <source>No page has failed.</source>
      <translation>没有失败的页面。</translation>
    </message>
    <message>
      <source>No page is waiting.</source>
      <translation>没有等待中的页面。</translation>
    </message>
    <message>
      <source>No row matches the search.</source>
      <translation>没有符合搜索条件的行。</translation>
    </message>
    <message>
      <source>No rows yet.</source>
      <translation>还没有任何行。</translation>
    </message>
    <message>
      <source>No rule could be found for that.</source>
      <translation>找不到合适的规则。</translation>
    </message>
    <message>
      <source>No rule finds anything on this page, though the rules work on others like it.</source>
      <translation>规则在同类页面上有效，在此页面上却什么也没找到。</translation>
    </message>
    <message>
      <source>No rule follows it, and “Follow every link” is off.</source>
      <translation>没有规则跟进它，且“跟进所有链接”未开启。</translation>
    </message>
    <message>
      <source>No rule gives that value here and still fits the other pages. Is it on the page as typed?</source>
      <translation>找不到既能在此得到该值、又适用于其他页面的规则。输入的值与页面上的一致吗？</translation>
    </message>
    <message>
      <source>No rules: I will pick myself</source>
      <translation>不用推荐，我自己选取</translation>
    </message>
    <message>
      <source>No schedule</source>
      <translation>未定时</translation>
    </message>
    <message>
      <source>No simple rule tells that apart, so "{rule}" is as it was.</source>
      <translation>没有简单的规则能区分它，因此“{rule}”保持不变。</translation>
    </message>
    <message>
      <source>No start page could be read</source>
      <translation>起始页均无法读取</translation>
    </message>
    <message>
      <source>No start page could be read.</source>
      <translation>起始页均无法读取。</translation>
    </message>
    <message>
      <source>No way to a next page was found in the reply or the request. If there are more, add the first page's parameter to the request, such as page=1 or offset=0, and propose again.</source>
      <translation>在响应和请求中都未找到翻页方式。如果还有更多页，请在请求中加上第一页的参数（如 page=1 或 offset=0），然后重新推荐。</translation>
    </message>
    <message>
      <source>No {part} was found on this page.</source>
      <translation>此页面上未找到 {part}。</translation>
    </message>
    <message>
      <source>No##do not follow</source>
      <translation>不跟进</translation>
    </message>
    <message>
      <source>No.</source>
      <translation>编号</translation>
    </message>
    <message>
      <source>None</source>
      <translation>无</translation>
    </message>
    <message>
      <source>None of the job's start pages is stored, so nothing was changed. Start a new run.</source>
      <translation>此任务的起始页均未保存，因此未作任何更改。请重新运行。</translation>
    </message>
    <message>
      <source>None: the first row is like the others</source>
      <translation>无：第一行也是数据</translation>
    </message>
    <message>
      <source>Not encrypted</source>
      <translation>未加密</translation>
    </message>
    <message>
      <source>Not needed, but they sharpen the scores.</source>
      <translation>可不填，但能让评分更准确。</translation>
    </message>
    <message>
      <source>Not relevant</source>
      <translation>不相关</translation>
    </message>
    <message>
      <source>Not run yet</source>
      <translation>尚未运行</translation>
    </message>
    <message>
      <source>Note</source>
      <translation>备注</translation>
    </message>
    <message>
      <source>Nothing changes on the other pages.</source>
      <translation>其他页面没有变化。</translation>
    </message>
    <message>
      <source>Nothing matches the search.</source>
      <translation>没有符合搜索条件的内容。</translation>
    </message>
    <message>
      <source>Nothing was found, but some pages of its site failed or were not reached.</source>
      <translation>未找到任何内容，但该网站有些页面失败或尚未抓取。</translation>
    </message>
    <message>
      <source>Nothing was pasted. {error}</source>
      <translation>未粘贴任何内容。{error}</translation>
    </message>
    <message>
      <source>Numbers and dates are real, codes such as 000123 stay as they are, and the receipt is on a second sheet.</source>
      <translation>数字和日期保持其类型，000123 这样的编号保持原样，运行报告在第二个工作表中。</translation>
    </message>
    <message>
      <source>Numbers, dates and a key, for Excel or a database</source>
      <translation>数字、日期和主键，用于 Excel 或数据库</translation>
    </message>
    <message>
      <source>OK</source>
      <translation>确定</translation>
    </message>
    <message>
      <source>Obey robots.txt</source>
      <translation>遵守 robots.txt</translation>
    </message>
    <message>
      <source>Of a text file, such as gbk. If empty, it is guessed.</source>
      <translation>文本文件的编码，例如 gbk。留空则自动推测。</translation>
    </message>
    <message>
      <source>Of a workbook that has several.</source>
      <translation>用于含多个工作表的工作簿。</translation>
    </message>
    <message>
      <source>Of the rows that agree in all key columns, keep only the first.</source>
      <translation>所有主键列都相同的行，只保留第一行。</translation>
    </message>
    <message>
      <source>On chosen weekdays</source>
      <translation>每周指定几天</translation>
    </message>
    <message>
      <source>On its schedule: {failure}</source>
      <translation>定时运行：{failure}</translation>
    </message>
    <message>
      <source>On one page. A feed may never end.</source>
      <translation>指单个页面。信息流可能没有尽头。</translation>
    </message>
    <message>
      <source>On these pages</source>
      <translation>在这些页面上</translation>
    </message>
    <message>
      <source>One JSON object on each line, for scripts.</source>
      <translation>每行一个 JSON 对象，供脚本使用。</translation>
    </message>
    <message>
      <source>One keyword on each line. A found link needs all of them.</source>
      <translation>每行一个关键词。发现的链接须包含全部关键词。</translation>
    </message>
    <message>
      <source>One keyword on each line. Any of them rules a link out.</source>
      <translation>每行一个关键词。含有任一关键词的链接都会被排除。</translation>
    </message>
    <message>
      <source>One on each line. A range makes many: ?page=[1-20], [001-100] or [0-90:10].</source>
      <translation>每行一个。用范围可生成多个：?page=[1-20]、[001-100] 或 [0-90:10]。</translation>
    </message>
    <message>
      <source>One on each line. With words or examples, on-topic links are followed first.</source>
      <translation>每行一个。有主题词或示例时，优先跟进切合主题的链接。</translation>
    </message>
    <message>
      <source>Only Renew the Secrets</source>
      <translation>仅更新密钥</translation>
    </message>
    <message>
      <source>Only for that order. Less often is quicker.</source>
      <translation>仅用于该顺序。间隔越大越快。</translation>
    </message>
    <message>
      <source>Only http and https addresses are followed.</source>
      <translation>只跟进 http 和 https 网址。</translation>
    </message>
    <message>
      <source>Only on</source>
      <translation>仅用于</translation>
    </message>
    <message>
      <source>Only the new and changed rows</source>
      <translation>仅新增和有变化的行</translation>
    </message>
    <message>
      <source>Only the pages behind a figure of the receipt are shown.</source>
      <translation>仅显示运行报告中某个数字对应的页面。</translation>
    </message>
    <message>
      <source>Only the pages of a run can be marked, and this job has had none.</source>
      <translation>只能标记运行中得到的页面，而此任务尚未运行过。</translation>
    </message>
    <message>
      <source>Only the pages of a run with a topic can be marked.</source>
      <translation>只有设置了主题的运行才能标记页面。</translation>
    </message>
    <message>
      <source>Only the rows of the input for which nothing was found are shown.</source>
      <translation>仅显示输入表格中未找到任何结果的行。</translation>
    </message>
    <message>
      <source>Only the rows that are the same as another are shown.</source>
      <translation>仅显示与其他行相同的行。</translation>
    </message>
    <message>
      <source>Only the rows that lack a page or a file are shown.</source>
      <translation>仅显示缺少页面或文件的行。</translation>
    </message>
    <message>
      <source>Only the rows that were made under earlier rules are shown.</source>
      <translation>仅显示按之前的规则生成的行。</translation>
    </message>
    <message>
      <source>Only the rows whose "{column}" could not be cleaned are shown.</source>
      <translation>仅显示“{column}”无法清洗的行。</translation>
    </message>
    <message>
      <source>Only the rows with a "{column}" are shown.</source>
      <translation>仅显示“{column}”有值的行。</translation>
    </message>
    <message>
      <source>Only the rows with an empty "{column}" are shown.</source>
      <translation>仅显示“{column}”为空的行。</translation>
    </message>
    <message>
      <source>Open</source>
      <translation>打开</translation>
    </message>
    <message>
      <source>Open &amp;Recent</source>
      <translation>最近打开(&amp;R)</translation>
    </message>
    <message>
      <source>Open a .xlsx, .xls, .ods, .csv, .tsv or .txt file, or copy cells or lines and press Paste.
Every row comes back in its order, with what was found on its page.</source>
      <translation>请打开 .xlsx、.xls、.ods、.csv、.tsv 或 .txt 文件，或复制单元格或多行文本后单击“粘贴”。
每一行都会按原顺序返回，并附上在其页面中找到的内容。</translation>
    </message>
    <message>
      <source>Open a Saved &amp;Page…</source>
      <translation>打开已保存的页面(&amp;P)…</translation>
    </message>
    <message>
      <source>Open a file…</source>
      <translation>打开文件…</translation>
    </message>
    <message>
      <source>Open a job</source>
      <translation>打开任务</translation>
    </message>
    <message>
      <source>Open a miss ({count:,} pages)</source>
      <translation>查看遗漏（{count:,} 个页面）</translation>
    </message>
    <message>
      <source>Open a saved page</source>
      <translation>打开已保存的页面</translation>
    </message>
    <message>
      <source>Open a spreadsheet</source>
      <translation>打开电子表格</translation>
    </message>
    <message>
      <source>Opening {name}…</source>
      <translation>正在打开 {name}…</translation>
    </message>
    <message>
      <source>Optional: what shows that there is more. Without it, paging ends at an empty list</source>
      <translation>可选：表示还有下一页的标志。不填则在列表为空时停止翻页</translation>
    </message>
    <message>
      <source>Or at</source>
      <translation>或定时于</translation>
    </message>
    <message>
      <source>Order</source>
      <translation>顺序</translation>
    </message>
    <message>
      <source>Other choices</source>
      <translation>其他选择</translation>
    </message>
    <message>
      <source>Outcome</source>
      <translation>结果</translation>
    </message>
    <message>
      <source>Outline</source>
      <translation>大纲</translation>
    </message>
    <message>
      <source>Outline of the page</source>
      <translation>页面大纲</translation>
    </message>
    <message>
      <source>Over many sites, so that the largest is not left for last with its delay.</source>
      <translation>抓取多个网站时，避免最大的网站因请求间隔而拖到最后。</translation>
    </message>
    <message>
      <source>Page</source>
      <translation>页面</translation>
    </message>
    <message>
      <source>Page of {kind}</source>
      <translation>{kind} 的页面</translation>
    </message>
    <message>
      <source>Pages</source>
      <translation>页面</translation>
    </message>
    <message>
      <source>Pages and errors over time</source>
      <translation>页面数和错误数的变化</translation>
    </message>
    <message>
      <source>Pages behind a login</source>
      <translation>需要登录的页面</translation>
    </message>
    <message>
      <source>Pages cannot be drawn, so this is an outline. {engine_fault}</source>
      <translation>无法绘制页面，因此显示大纲。{engine_fault}</translation>
    </message>
    <message>
      <source>Pages that scripts build</source>
      <translation>由脚本生成的页面</translation>
    </message>
    <message>
      <source>Pages worked on at once, over all sites.</source>
      <translation>所有网站合计同时处理的页面数。</translation>
    </message>
    <message>
      <source>Pages##the limit</source>
      <translation>页面数</translation>
    </message>
    <message>
      <source>Pages' scripts cannot be run on this computer. {reason} See docs/install.md.</source>
      <translation>本机无法运行页面脚本。{reason}请参阅 docs/install.md。</translation>
    </message>
    <message>
      <source>Paging</source>
      <translation>翻页</translation>
    </message>
    <message>
      <source>Paging stopped at page {page}: {why}</source>
      <translation>翻页止于第 {page} 页：{why}</translation>
    </message>
    <message>
      <source>Parameter</source>
      <translation>参数</translation>
    </message>
    <message>
      <source>Part</source>
      <translation>分段</translation>
    </message>
    <message>
      <source>Password</source>
      <translation>密码</translation>
    </message>
    <message>
      <source>Paste</source>
      <translation>粘贴</translation>
    </message>
    <message>
      <source>Paste as &amp;cURL</source>
      <translation>粘贴 cURL(&amp;C)</translation>
    </message>
    <message>
      <source>Paste as cURL</source>
      <translation>粘贴 cURL</translation>
    </message>
    <message>
      <source>Paste the address of a page into the bar first.</source>
      <translation>请先把网址粘贴到地址栏。</translation>
    </message>
    <message>
      <source>Paste the address of a page to try the rules on. The job starts from its spreadsheet</source>
      <translation>粘贴用于试用规则的网址。任务从其电子表格开始</translation>
    </message>
    <message>
      <source>Paste the address of a page, such as https://shop.example/books, or a request copied as cURL</source>
      <translation>粘贴网址（如 https://shop.example/books），或以 cURL 格式复制的请求</translation>
    </message>
    <message>
      <source>Pattern</source>
      <translation>表达式</translation>
    </message>
    <message>
      <source>Pause</source>
      <translation>暂停</translation>
    </message>
    <message>
      <source>Paused, because the login has expired. Log in again, and run the job to go on.</source>
      <translation>登录已过期，已暂停。请重新登录，再运行任务以继续。</translation>
    </message>
    <message>
      <source>Paused, because the site shows a captcha or a block page. Run the job later to go on.</source>
      <translation>网站显示验证码或拦截页面，已暂停。请稍后运行任务以继续。</translation>
    </message>
    <message>
      <source>Paused.</source>
      <translation>已暂停。</translation>
    </message>
    <message>
      <source>Pick Column</source>
      <translation>选取列</translation>
    </message>
    <message>
      <source>Pin this page</source>
      <translation>固定此页面</translation>
    </message>
    <message>
      <source>PostgreSQL cannot hold a NUL character, so it is ␀ in {count:,} cells.</source>
      <translation>PostgreSQL 无法保存 NUL 字符，已在 {count:,} 个单元格中将其替换为 ␀。</translation>
    </message>
    <message>
      <source>Pr&amp;opose Rules for This Page</source>
      <translation>为此页面推荐规则(&amp;O)</translation>
    </message>
    <message>
      <source>Press Enter to put the secret into the keyring.</source>
      <translation>按回车键将密钥存入密钥环。</translation>
    </message>
    <message>
      <source>Press Fetch, above, to load a page to try the rules on.</source>
      <translation>请单击上方的“获取”，加载一个页面来试用规则。</translation>
    </message>
    <message>
      <source>Press Run to crawl. The queues fill here.</source>
      <translation>单击“运行”开始抓取。队列将显示在这里。</translation>
    </message>
    <message>
      <source>Press Run to crawl. The rows appear here.</source>
      <translation>单击“运行”开始抓取。结果行将显示在这里。</translation>
    </message>
    <message>
      <source>Preview rows</source>
      <translation>预览行</translation>
    </message>
    <message>
      <source>Price:</source>
      <translation>价格：</translation>
    </message>
    <message>
      <source>Propose Fields</source>
      <translation>推荐字段</translation>
    </message>
    <message>
      <source>Propose Rules</source>
      <translation>推荐规则</translation>
    </message>
    <message>
      <source>Propose rules in place of the job’s own?</source>
      <translation>用推荐的规则替换任务现有的规则吗？</translation>
    </message>
    <message>
      <source>Proxy</source>
      <translation>代理</translation>
    </message>
    <message>
      <source>Putting the value into a parameter</source>
      <translation>把值填入参数</translation>
    </message>
    <message>
      <source>QtWebEngine did not load: {error}. See docs/install.md.</source>
      <translation>QtWebEngine 加载失败：{error}。请参阅 docs/install.md。</translation>
    </message>
    <message>
      <source>QtWebEngine did not start.</source>
      <translation>QtWebEngine 未能启动。</translation>
    </message>
    <message>
      <source>QtWebEngine needs a system library that is missing: {error}.</source>
      <translation>缺少 QtWebEngine 所需的系统库：{error}。</translation>
    </message>
    <message>
      <source>Quit</source>
      <translation>退出</translation>
    </message>
    <message>
      <source>Re&amp;build the Rows</source>
      <translation>重建结果行(&amp;B)</translation>
    </message>
    <message>
      <source>Read as a date</source>
      <translation>转为日期</translation>
    </message>
    <message>
      <source>Read as a number</source>
      <translation>转为数字</translation>
    </message>
    <message>
      <source>Read as {better_encoding}</source>
      <translation>按 {better_encoding} 读取</translation>
    </message>
    <message>
      <source>Read as {encoding}, the page has {count:,} bad characters (�).</source>
      <translation>按 {encoding} 读取时，页面中有 {count:,} 个乱码字符（�）。</translation>
    </message>
    <message>
      <source>Reading the page ended the preview process.</source>
      <translation>读取页面导致预览进程退出。</translation>
    </message>
    <message>
      <source>Reading the page was given up after {time}.</source>
      <translation>读取页面超过 {time}，已放弃。</translation>
    </message>
    <message>
      <source>Reading this page hung or crashed the crawl process, again and again.</source>
      <translation>读取此页面多次导致抓取进程无响应或崩溃。</translation>
    </message>
    <message>
      <source>Reading…</source>
      <translation>正在读取…</translation>
    </message>
    <message>
      <source>Reason</source>
      <translation>原因</translation>
    </message>
    <message>
      <source>Rebuild</source>
      <translation>重建</translation>
    </message>
    <message>
      <source>Rebuild from the stored pages</source>
      <translation>用已保存的页面重建</translation>
    </message>
    <message>
      <source>Rebuilding: </source>
      <translation>正在重建：</translation>
    </message>
    <message>
      <source>Rebuilt the rows from {count:,} stored pages.</source>
      <translation>已用 {count:,} 个已保存的页面重建各行。</translation>
    </message>
    <message>
      <source>Receipt</source>
      <translation>运行报告</translation>
    </message>
    <message>
      <source>Recent jobs</source>
      <translation>最近的任务</translation>
    </message>
    <message>
      <source>Redirected to {url} ({redirected_by}), which is read in its place.</source>
      <translation>已重定向到 {url}（{redirected_by}），改为读取该页面。</translation>
    </message>
    <message>
      <source>Redirected to {url}: {reason}</source>
      <translation>已重定向到 {url}：{reason}</translation>
    </message>
    <message>
      <source>Regex</source>
      <translation>正则表达式</translation>
    </message>
    <message>
      <source>Relevance</source>
      <translation>相关度</translation>
    </message>
    <message>
      <source>Relevance {relevance:.2f} ({words})</source>
      <translation>相关度 {relevance:.2f}（{words}）</translation>
    </message>
    <message>
      <source>Relevant</source>
      <translation>相关</translation>
    </message>
    <message>
      <source>Relevant examples</source>
      <translation>相关示例</translation>
    </message>
    <message>
      <source>Reload</source>
      <translation>刷新</translation>
    </message>
    <message>
      <source>Remove</source>
      <translation>移除</translation>
    </message>
    <message>
      <source>Remove Rule</source>
      <translation>移除规则</translation>
    </message>
    <message>
      <source>Remove the Spreadsheet</source>
      <translation>移除电子表格</translation>
    </message>
    <message>
      <source>Remove the rule</source>
      <translation>移除规则</translation>
    </message>
    <message>
      <source>Remove the step</source>
      <translation>移除此步骤</translation>
    </message>
    <message>
      <source>Rename Rule</source>
      <translation>重命名规则</translation>
    </message>
    <message>
      <source>Renew…</source>
      <translation>更新…</translation>
    </message>
    <message>
      <source>Replace</source>
      <translation>替换</translation>
    </message>
    <message>
      <source>Replace Anyway</source>
      <translation>仍然替换</translation>
    </message>
    <message>
      <source>Replace the Request</source>
      <translation>替换请求</translation>
    </message>
    <message>
      <source>Requests to one site</source>
      <translation>单个网站的并发请求</translation>
    </message>
    <message>
      <source>Required</source>
      <translation>必填</translation>
    </message>
    <message>
      <source>Restart Now</source>
      <translation>立即重启</translation>
    </message>
    <message>
      <source>Result</source>
      <translation>结果</translation>
    </message>
    <message>
      <source>Resumed the run.</source>
      <translation>已恢复运行。</translation>
    </message>
    <message>
      <source>Retries</source>
      <translation>重试次数</translation>
    </message>
    <message>
      <source>Retry all</source>
      <translation>全部重试</translation>
    </message>
    <message>
      <source>Retry selected</source>
      <translation>重试所选</translation>
    </message>
    <message>
      <source>Row {number}: {names}</source>
      <translation>第 {number} 行：{names}</translation>
    </message>
    <message>
      <source>Rows</source>
      <translation>行</translation>
    </message>
    <message>
      <source>Rows ({kept:,})</source>
      <translation>行（{kept:,}）</translation>
    </message>
    <message>
      <source>Rows ({kept:,}, {dropped:,} dropped)</source>
      <translation>行（{kept:,}，丢弃 {dropped:,}）</translation>
    </message>
    <message>
      <source>Rows to show</source>
      <translation>要显示的行</translation>
    </message>
    <message>
      <source>Rules</source>
      <translation>规则</translation>
    </message>
    <message>
      <source>Run Now</source>
      <translation>立即运行</translation>
    </message>
    <message>
      <source>Run started at</source>
      <translation>运行开始时间</translation>
    </message>
    <message>
      <source>Run the Scripts</source>
      <translation>运行脚本</translation>
    </message>
    <message>
      <source>Run the pages’ scripts</source>
      <translation>运行页面脚本</translation>
    </message>
    <message>
      <source>Run the scripts</source>
      <translation>运行脚本</translation>
    </message>
    <message>
      <source>Run {id} has read no start page.</source>
      <translation>第 {id} 次运行未读取到任何起始页。</translation>
    </message>
    <message>
      <source>Run##the queue</source>
      <translation>待抓取</translation>
    </message>
    <message>
      <source>Run##the tab</source>
      <translation>运行</translation>
    </message>
    <message>
      <source>SQLite File…</source>
      <translation>SQLite 文件…</translation>
    </message>
    <message>
      <source>SQLite, PostgreSQL, MySQL or MariaDB. The table is made if need be. Later exports update its rows by the job’s key, and replace those that have none.</source>
      <translation>SQLite、PostgreSQL、MySQL 或 MariaDB。表不存在时会自动创建。之后的导出按任务的主键更新各行，没有主键的行则被替换。</translation>
    </message>
    <message>
      <source>Sample</source>
      <translation>样本</translation>
    </message>
    <message>
      <source>Sat</source>
      <translation>周六</translation>
    </message>
    <message>
      <source>Save</source>
      <translation>保存</translation>
    </message>
    <message>
      <source>Save &amp;As…</source>
      <translation>另存为(&amp;A)…</translation>
    </message>
    <message>
      <source>Save and Schedule</source>
      <translation>保存并定时</translation>
    </message>
    <message>
      <source>Save as</source>
      <translation>保存为</translation>
    </message>
    <message>
      <source>Save it from Excel as “CSV UTF-8” or as .xlsx.</source>
      <translation>请在 Excel 中另存为“CSV UTF-8”或 .xlsx。</translation>
    </message>
    <message>
      <source>Save the job</source>
      <translation>保存任务</translation>
    </message>
    <message>
      <source>Save the job and crawl</source>
      <translation>保存任务并抓取</translation>
    </message>
    <message>
      <source>Save the job first: its pages and rows are kept beside it</source>
      <translation>请先保存任务：页面和数据将存放在任务文件旁边</translation>
    </message>
    <message>
      <source>Saved page</source>
      <translation>已保存的页面</translation>
    </message>
    <message>
      <source>Sc&amp;hedule…</source>
      <translation>定时(&amp;H)…</translation>
    </message>
    <message>
      <source>Schedule</source>
      <translation>定时</translation>
    </message>
    <message>
      <source>Scheduled &amp;Jobs</source>
      <translation>定时任务(&amp;J)</translation>
    </message>
    <message>
      <source>Scheduled Jobs</source>
      <translation>定时任务</translation>
    </message>
    <message>
      <source>Scheduled jobs</source>
      <translation>定时任务</translation>
    </message>
    <message>
      <source>Scheduled jobs run only while SpiderGUI is open, and this desktop has no tray for it to stay in.

If you quit, a run that is missed or under way is made up when you open it again.</source>
      <translation>定时任务只在 SpiderGUI 打开时运行，而此桌面没有可供驻留的系统托盘。

如果退出，错过或未完成的运行将在下次打开时补上。</translation>
    </message>
    <message>
      <source>Scheduled run: </source>
      <translation>定时运行：</translation>
    </message>
    <message>
      <source>Schedule…</source>
      <translation>定时…</translation>
    </message>
    <message>
      <source>Score</source>
      <translation>得分</translation>
    </message>
    <message>
      <source>Scroll for more rows</source>
      <translation>滚动加载更多行</translation>
    </message>
    <message>
      <source>Search address</source>
      <translation>搜索网址</translation>
    </message>
    <message>
      <source>Search the queue</source>
      <translation>搜索队列</translation>
    </message>
    <message>
      <source>Search the rows</source>
      <translation>搜索行</translation>
    </message>
    <message>
      <source>Search the site for any word in your browser, and paste the address of the results here.</source>
      <translation>请在浏览器中用任意词搜索该网站，再把结果页的网址粘贴到这里。</translation>
    </message>
    <message>
      <source>Secret parameters</source>
      <translation>密钥参数</translation>
    </message>
    <message>
      <source>Select &amp;All</source>
      <translation>全选(&amp;A)</translation>
    </message>
    <message>
      <source>Sent only to</source>
      <translation>仅发送给</translation>
    </message>
    <message>
      <source>Set Encoding</source>
      <translation>设置编码</translation>
    </message>
    <message>
      <source>Set Key</source>
      <translation>设置主键</translation>
    </message>
    <message>
      <source>Set Start Page</source>
      <translation>设置起始页</translation>
    </message>
    <message>
      <source>Settings</source>
      <translation>设置</translation>
    </message>
    <message>
      <source>Sheet</source>
      <translation>工作表</translation>
    </message>
    <message>
      <source>Show</source>
      <translation>显示</translation>
    </message>
    <message>
      <source>Show all</source>
      <translation>显示全部</translation>
    </message>
    <message>
      <source>Show me</source>
      <translation>查看</translation>
    </message>
    <message>
      <source>Show the first page</source>
      <translation>显示第一个页面</translation>
    </message>
    <message>
      <source>Show the receipt</source>
      <translation>查看运行报告</translation>
    </message>
    <message>
      <source>Show the rule</source>
      <translation>查看规则</translation>
    </message>
    <message>
      <source>Show the saved page</source>
      <translation>显示已保存的页面</translation>
    </message>
    <message>
      <source>Simplified Chinese</source>
      <translation>简体中文</translation>
    </message>
    <message>
      <source>Skip This Page</source>
      <translation>跳过此页面</translation>
    </message>
    <message>
      <source>Skip detail pages that it has</source>
      <translation>跳过已有的详情页</translation>
    </message>
    <message>
      <source>Skip links that score under</source>
      <translation>跳过得分低于此值的链接</translation>
    </message>
    <message>
      <source>Skipped</source>
      <translation>已跳过</translation>
    </message>
    <message>
      <source>Some rows are the same as earlier ones. A key ({names}) keeps only the first.</source>
      <translation>有些行与前面的行相同。设置主键（{names}）后只保留第一行。</translation>
    </message>
    <message>
      <source>Some rows are the same as earlier ones. To keep only the first of each, set key = [{key}] in [records].</source>
      <translation>有些行与之前的行相同。如只保留第一行，请在 [records] 中设置 key = [{key}]。</translation>
    </message>
    <message>
      <source>Some text is garbled: the site may name the wrong encoding. Choose the right one in Settings, or set it under [request], as in encoding = "gbk". Then rebuild the rows.</source>
      <translation>部分文字是乱码：网站声明的编码可能有误。请在“设置”中选择正确的编码，或在 [request] 下设置，例如 encoding = "gbk"，然后重建数据行。</translation>
    </message>
    <message>
      <source>Source</source>
      <translation>源代码</translation>
    </message>
    <message>
      <source>SpiderGUI cannot do what {shown} does. Remove it from the command.</source>
      <translation>SpiderGUI 不支持 {shown} 的功能。请将其从命令中去掉。</translation>
    </message>
    <message>
      <source>SpiderGUI does not solve captchas. Wait a while, or raise the delay in Settings.</source>
      <translation>SpiderGUI 不破解验证码。请稍等片刻，或在“设置”中加大请求间隔。</translation>
    </message>
    <message>
      <source>SpiderGUI is still running</source>
      <translation>SpiderGUI 仍在运行</translation>
    </message>
    <message>
      <source>SpiderGUI met a fault of its own{place}: {error!r:.300}</source>
      <translation>SpiderGUI 发生内部错误{place}：{error!r:.300}</translation>
    </message>
    <message>
      <source>SpiderGUI sends only GET and POST, and no {method} request. Copy one that reads the data.</source>
      <translation>SpiderGUI 只发送 GET 和 POST 请求，不发送 {method} 请求。请复制一个读取数据的请求。</translation>
    </message>
    <message>
      <source>SpiderGUI {version}

Turns websites into tables. Free software under the MIT licence.</source>
      <translation>SpiderGUI {version}

把网站变成表格。以 MIT 许可证发布的自由软件。</translation>
    </message>
    <message>
      <source>Spreadsheet</source>
      <translation>电子表格</translation>
    </message>
    <message>
      <source>Spreadsheets and lists ({names})</source>
      <translation>电子表格和列表 ({names})</translation>
    </message>
    <message>
      <source>Stalled for {time} in the rule "{rule}", which is too slow here.</source>
      <translation>在规则“{rule}”上卡住了 {time}，该规则在此页面上太慢。</translation>
    </message>
    <message>
      <source>Stalled for {time} while parsing the page.</source>
      <translation>解析页面时卡住了 {time}。</translation>
    </message>
    <message>
      <source>Stalled for {time} while {step}.</source>
      <translation>{step}时卡住了 {time}。</translation>
    </message>
    <message>
      <source>Start a &amp;New Run</source>
      <translation>重新运行(&amp;N)</translation>
    </message>
    <message>
      <source>Start a New Run</source>
      <translation>重新运行</translation>
    </message>
    <message>
      <source>Start from a Sprea&amp;dsheet…</source>
      <translation>从电子表格开始(&amp;D)…</translation>
    </message>
    <message>
      <source>Start from a Spreadsheet</source>
      <translation>从电子表格开始</translation>
    </message>
    <message>
      <source>Start from a spreadsheet</source>
      <translation>从电子表格开始</translation>
    </message>
    <message>
      <source>Start from here instead</source>
      <translation>改为从这里开始</translation>
    </message>
    <message>
      <source>Started a new run.</source>
      <translation>已开始新的运行。</translation>
    </message>
    <message>
      <source>Starting a run.</source>
      <translation>开始运行。</translation>
    </message>
    <message>
      <source>Starting…</source>
      <translation>正在启动…</translation>
    </message>
    <message>
      <source>State</source>
      <translation>状态</translation>
    </message>
    <message>
      <source>Stay on</source>
      <translation>范围</translation>
    </message>
    <message>
      <source>Still reading the page…</source>
      <translation>仍在读取页面…</translation>
    </message>
    <message>
      <source>Stop</source>
      <translation>停止</translation>
    </message>
    <message>
      <source>Stop paging at known rows</source>
      <translation>遇到已有的行时停止翻页</translation>
    </message>
    <message>
      <source>Stop the Crawl</source>
      <translation>停止抓取</translation>
    </message>
    <message>
      <source>Stop the crawl. It can be resumed</source>
      <translation>停止抓取，之后可以恢复</translation>
    </message>
    <message>
      <source>Stopped</source>
      <translation>已停止</translation>
    </message>
    <message>
      <source>Stopped after loading more rows {count:,} times. Raise most_loads for the rest.</source>
      <translation>加载更多 {count:,} 次后已停止。如需其余的行，请调高 most_loads。</translation>
    </message>
    <message>
      <source>Stopped before the end. Run the job again to go on.</source>
      <translation>已中途停止。再次运行任务即可继续。</translation>
    </message>
    <message>
      <source>Stopped, because the network stayed down. Run the job again to go on.</source>
      <translation>网络持续中断，已停止。再次运行任务即可继续。</translation>
    </message>
    <message>
      <source>Stopped. It goes on at its next time.</source>
      <translation>已停止，将在下次定时继续。</translation>
    </message>
    <message>
      <source>Stored Pa&amp;ges…</source>
      <translation>已保存的页面(&amp;G)…</translation>
    </message>
    <message>
      <source>Stored pages of the latest rows: {latest}.
Of other runs: {earlier}.

Freeing them keeps every row. But a row without its page cannot be rebuilt, nor show where it came from.</source>
      <translation>最新结果行的已保存页面：{latest}。
其他运行的页面：{earlier}。

清理页面不会删除任何行，但没有页面的行无法重建，也无法查看来源。</translation>
    </message>
    <message>
      <source>Such as gbk, for a site that names the wrong one.</source>
      <translation>例如 gbk，用于编码声明有误的网站。</translation>
    </message>
    <message>
      <source>Such as http://proxy.example:3128. If empty, the system’s is used.</source>
      <translation>例如 http://proxy.example:3128。留空则使用系统代理。</translation>
    </message>
    <message>
      <source>Such as {{"query": "books", "page": 1}}.</source>
      <translation>例如 {{"query": "books", "page": 1}}。</translation>
    </message>
    <message>
      <source>Sun</source>
      <translation>周日</translation>
    </message>
    <message>
      <source>Table</source>
      <translation>表名</translation>
    </message>
    <message>
      <source>Table cell</source>
      <translation>表格单元格</translation>
    </message>
    <message>
      <source>Take</source>
      <translation>提取</translation>
    </message>
    <message>
      <source>Take it off this list. The job and its rows stay</source>
      <translation>从此列表中移除。任务及其数据仍会保留</translation>
    </message>
    <message>
      <source>Takes them, and attachments, from the last run. A change on them goes unseen.</source>
      <translation>详情页和附件沿用上次运行的结果，因此不会发现其变化。</translation>
    </message>
    <message>
      <source>Text</source>
      <translation>文本</translation>
    </message>
    <message>
      <source>Text between</source>
      <translation>两段文本之间</translation>
    </message>
    <message>
      <source>Text encoding</source>
      <translation>文本编码</translation>
    </message>
    <message>
      <source>Thai</source>
      <translation>泰文</translation>
    </message>
    <message>
      <source>That is the site's home page, so this page is probably gone.</source>
      <translation>那是网站的首页，此页面可能已不存在。</translation>
    </message>
    <message>
      <source>The API answered with an error: {complaint}</source>
      <translation>API 返回错误：{complaint}</translation>
    </message>
    <message>
      <source>The API reports errors next to its data, so some may be missing: {complaint}</source>
      <translation>API 在返回数据的同时报告了错误，数据可能不全：{complaint}</translation>
    </message>
    <message>
      <source>The address has a token in its path, which would have to stand in the job. Use a request that sends it as a header or a parameter.</source>
      <translation>网址的路径中含有令牌，只能明文写入任务。请改用以请求头或参数发送令牌的请求。</translation>
    </message>
    <message>
      <source>The address has the forbidden keyword "{keyword}".</source>
      <translation>网址含有被排除的关键词“{keyword}”。</translation>
    </message>
    <message>
      <source>The address has the forbidden keyword "{word}".</source>
      <translation>网址含有被排除的关键词“{word}”。</translation>
    </message>
    <message>
      <source>The address is longer than the limit of {limit:,} characters.</source>
      <translation>网址超过 {limit:,} 个字符的上限。</translation>
    </message>
    <message>
      <source>The address lacks the keyword "{keyword}".</source>
      <translation>网址不含关键词“{keyword}”。</translation>
    </message>
    <message>
      <source>The address of a page</source>
      <translation>页面的网址</translation>
    </message>
    <message>
      <source>The address still redirects after {limit} hops.</source>
      <translation>跳转 {limit} 次后，该网址仍在重定向。</translation>
    </message>
    <message>
      <source>The address {error}.</source>
      <translation>网址 {error}。</translation>
    </message>
    <message>
      <source>The article’s text, without menus and adverts</source>
      <translation>文章正文，不含菜单和广告</translation>
    </message>
    <message>
      <source>The article’s title</source>
      <translation>文章标题</translation>
    </message>
    <message>
      <source>The browser crashed on this page.</source>
      <translation>浏览器在此页面上崩溃。</translation>
    </message>
    <message>
      <source>The browser for logging in cannot start. {reason}

{other_way}</source>
      <translation>登录用的浏览器无法启动。{reason}

{other_way}</translation>
    </message>
    <message>
      <source>The browser for logging in has ended unexpectedly.

{other_way}</source>
      <translation>登录用的浏览器意外退出。

{other_way}</translation>
    </message>
    <message>
      <source>The browser was closed, and no login was kept.</source>
      <translation>浏览器已关闭，未保存登录信息。</translation>
    </message>
    <message>
      <source>The built-in browser on this computer (PySide6 {version}) lacks recent security fixes. Run scripts and log in only on sites that you trust. See docs/install.md.</source>
      <translation>这台电脑上的内置浏览器（PySide6 {version}）缺少近期的安全修复。请只在信任的网站上运行脚本和登录。详见 docs/install.md。</translation>
    </message>
    <message>
      <source>The cell in "{field}" {cause}{shown}.</source>
      <translation>“{field}”列的单元格{cause}{shown}。</translation>
    </message>
    <message>
      <source>The cell’s number: 1 for the first</source>
      <translation>单元格的序号，第一个为 1</translation>
    </message>
    <message>
      <source>The certificate of {host} cannot be trusted, so nothing was sent to it.</source>
      <translation>{host} 的证书不可信，因此未向其发送任何内容。</translation>
    </message>
    <message>
      <source>The certificate of {host} does not verify: {value}.</source>
      <translation>{host} 的证书未通过验证：{value}。</translation>
    </message>
    <message>
      <source>The clipboard has no text. Copy cells or lines first.</source>
      <translation>剪贴板中没有文本。请先复制单元格或文本行。</translation>
    </message>
    <message>
      <source>The column</source>
      <translation>所用的列</translation>
    </message>
    <message>
      <source>The column "{name}" has become text, since its old type cannot hold the new values.</source>
      <translation>列“{name}”已改为文本类型，因为原类型无法容纳新值。</translation>
    </message>
    <message>
      <source>The column "{wanted}" is called "{name}", since the database would refuse or confuse its name.</source>
      <translation>列“{wanted}”已改名为“{name}”，因为数据库会拒绝或混淆原名。</translation>
    </message>
    <message>
      <source>The command asks {origin}, which the job's addresses do not spell out, so its headers would never be sent. Copy a request to the job's own site.</source>
      <translation>命令请求的是 {origin}，而任务的网址中没有写明该网站，因此其请求头不会被发送。请复制一个发往任务所在网站的请求。</translation>
    </message>
    <message>
      <source>The command ends at {shown}, which needs a value. Copy it again.</source>
      <translation>命令在 {shown} 处结束，但它需要一个值。请重新复制。</translation>
    </message>
    <message>
      <source>The command has more than the limit of {most_options:,} options. {how_to_copy}</source>
      <translation>命令的选项超过 {most_options:,} 个的上限。{how_to_copy}</translation>
    </message>
    <message>
      <source>The command has no address. {how_to_copy}</source>
      <translation>命令中没有网址。{how_to_copy}</translation>
    </message>
    <message>
      <source>The command has no cookie or token to renew the job's with. Log in, and copy it again.</source>
      <translation>命令中没有可用来更新任务的 Cookie 或令牌。请登录后重新复制。</translation>
    </message>
    <message>
      <source>The command is longer than the limit of {longest_command:,} characters. {how_to_copy}</source>
      <translation>命令超过 {longest_command:,} 个字符的上限。{how_to_copy}</translation>
    </message>
    <message>
      <source>The command names a proxy. Remove that from it, and give the proxy in the job's settings.</source>
      <translation>命令中指定了代理。请将其去掉，改在任务的设置中填写代理。</translation>
    </message>
    <message>
      <source>The command runs another command, and nothing is run here. Put its result in its place.</source>
      <translation>该命令会执行另一条命令，而这里不会执行任何命令。请直接填入其结果。</translation>
    </message>
    <message>
      <source>The command takes --{option} from a file, and no file is read. Put its content in its place.</source>
      <translation>命令的 --{option} 取自文件，而这里不会读取文件。请直接填入文件的内容。</translation>
    </message>
    <message>
      <source>The command's address is no web address that a job can start from. {how_to_copy}</source>
      <translation>命令中的地址不是可作为任务起点的网址。{how_to_copy}</translation>
    </message>
    <message>
      <source>The compressed reply was cut off before its end.</source>
      <translation>压缩的响应在结束前被截断。</translation>
    </message>
    <message>
      <source>The crawl drops this row. {dropped}</source>
      <translation>抓取时会丢弃此行。{dropped}</translation>
    </message>
    <message>
      <source>The crawl is still running. Stop it? It can be resumed later.</source>
      <translation>抓取仍在进行。要停止吗？之后可以恢复。</translation>
    </message>
    <message>
      <source>The crawl process died, and was started again.</source>
      <translation>抓取进程意外退出，已重新启动。</translation>
    </message>
    <message>
      <source>The crawl process ends each time before it has done a page. What was saved is kept.</source>
      <translation>抓取进程每次都在完成一个页面之前退出。已保存的内容不受影响。</translation>
    </message>
    <message>
      <source>The crawl process hung, and was started again.</source>
      <translation>抓取进程无响应，已重新启动。</translation>
    </message>
    <message>
      <source>The crawl will follow that link to the next page.</source>
      <translation>抓取时将跟进该链接进入下一页。</translation>
    </message>
    <message>
      <source>The crawl will use that value to ask for the next page.</source>
      <translation>抓取时将用该值请求下一页。</translation>
    </message>
    <message>
      <source>The crawl writes beside the job’s file, so stop it before saving under another name.</source>
      <translation>抓取正在任务文件旁写入数据，请先停止抓取，再另存为其他名称。</translation>
    </message>
    <message>
      <source>The database cannot have a table called "{table}". Give a short, plain name.</source>
      <translation>数据库中的表不能命名为“{table}”。请使用简短的普通名称。</translation>
    </message>
    <message>
      <source>The database's URL has no host, port and database that can be read. {forms}</source>
      <translation>无法从数据库 URL 中读出主机、端口和数据库名。{forms}</translation>
    </message>
    <message>
      <source>The date it was published</source>
      <translation>发布日期</translation>
    </message>
    <message>
      <source>The detail page was not reached.</source>
      <translation>尚未抓取到详情页。</translation>
    </message>
    <message>
      <source>The encoding of {file} was guessed to be {encoding}, which gives {sample}. If that is wrong, choose its encoding, or set encoding under [input].</source>
      <translation>{file} 的编码被推测为 {encoding}，读出的文字如 {sample}。如果不对，请选择编码，或在 [input] 下设置 encoding。</translation>
    </message>
    <message>
      <source>The example</source>
      <translation>示例</translation>
    </message>
    <message>
      <source>The example crawls a small bookshop on this computer, and needs no network.</source>
      <translation>示例抓取的是本机上的一个小书店，无需联网。</translation>
    </message>
    <message>
      <source>The export failed. {cause} Its rows are kept, and go out with the next.</source>
      <translation>导出失败。{cause}这些行已保留，将随下次导出。</translation>
    </message>
    <message>
      <source>The export to {target} failed: {cause}. Nothing was changed.</source>
      <translation>导出到 {target} 失败：{cause}。未做任何更改。</translation>
    </message>
    <message>
      <source>The export was cancelled, and nothing was changed.</source>
      <translation>导出已取消，未做任何更改。</translation>
    </message>
    <message>
      <source>The feed or sitemap was cut off before its end.</source>
      <translation>订阅源或站点地图在结束前被截断。</translation>
    </message>
    <message>
      <source>The file could not be saved: {cause}.</source>
      <translation>无法保存文件：{cause}。</translation>
    </message>
    <message>
      <source>The file is larger than the limit of {limit} GB.</source>
      <translation>文件超出 {limit} GB 的上限。</translation>
    </message>
    <message>
      <source>The file was not saved yet.</source>
      <translation>文件尚未保存。</translation>
    </message>
    <message>
      <source>The file was not saved, since its name needs a page that is missing</source>
      <translation>文件未保存，因为生成文件名所需的页面缺失</translation>
    </message>
    <message>
      <source>The files go into the job’s folder.</source>
      <translation>文件存入任务所在的文件夹。</translation>
    </message>
    <message>
      <source>The first match</source>
      <translation>第一个匹配</translation>
    </message>
    <message>
      <source>The first rows</source>
      <translation>前几行</translation>
    </message>
    <message>
      <source>The first would be {path}, beside the job.</source>
      <translation>第一个文件将是任务旁的 {path}。</translation>
    </message>
    <message>
      <source>The first {most} columns are taken, and {left_out:,} left out.</source>
      <translation>已取前 {most} 列，略去 {left_out:,} 列。</translation>
    </message>
    <message>
      <source>The folder for temporary files failed: {error}. Nothing was changed.</source>
      <translation>临时文件夹出错：{error}。未做任何更改。</translation>
    </message>
    <message>
      <source>The form is not in UTF-8, so the job's text encoding is set to {encoding}.</source>
      <translation>表单不是 UTF-8 编码，因此任务的文本编码已设为 {encoding}。</translation>
    </message>
    <message>
      <source>The form's fields are in an unknown encoding. Add its charset to the Content-Type header.</source>
      <translation>表单字段的编码未知。请在 Content-Type 请求头中加上 charset。</translation>
    </message>
    <message>
      <source>The gzip data of the reply is damaged or cut.</source>
      <translation>响应的 gzip 数据已损坏或不完整。</translation>
    </message>
    <message>
      <source>The interval must be a number above 0.</source>
      <translation>间隔必须是大于 0 的数字。</translation>
    </message>
    <message>
      <source>The job as text</source>
      <translation>任务文本</translation>
    </message>
    <message>
      <source>The job asks for something else. Replace its {what} with those of the pasted request?</source>
      <translation>任务当前的请求与此不同。用粘贴的请求替换其{what}吗？</translation>
    </message>
    <message>
      <source>The job cannot be scheduled yet.

{error}</source>
      <translation>此任务暂时无法定时运行。

{error}</translation>
    </message>
    <message>
      <source>The job cannot run yet.

{error}</source>
      <translation>任务还不能运行。

{error}</translation>
    </message>
    <message>
      <source>The job cannot run: {value}</source>
      <translation>任务无法运行：{value}</translation>
    </message>
    <message>
      <source>The job file has a key that cannot go to the keyring: it is in an address's path, or is not one value for one site. Exports mask it.</source>
      <translation>任务文件中有一个无法存入密钥环的密钥：它位于网址的路径中，或者不是只用于一个网站的同一个值。导出时会将其遮盖。</translation>
    </message>
    <message>
      <source>The job file is in order again.</source>
      <translation>任务文件已恢复正常。</translation>
    </message>
    <message>
      <source>The job has changes that are not saved.</source>
      <translation>任务有尚未保存的更改。</translation>
    </message>
    <message>
      <source>The job needs a login at {host}, and this computer has none, or its keyring is locked. Choose Job ▸ Log In, or run `spidergui login`.</source>
      <translation>任务需要登录 {host}，但本机没有其登录信息，或密钥环已锁定。请选择“任务 ▸ 登录”，或运行 `spidergui login`。</translation>
    </message>
    <message>
      <source>The job sends another "{name}" with its other addresses at {host}. To replace it for all, renew it under Secret parameters. To give each address its own, remove it there.</source>
      <translation>任务在请求 {host} 的其他网址时发送的是另一个“{name}”。要全部替换，请在“密钥参数”中更新它；要让每个网址使用各自的值，请在那里删除它。</translation>
    </message>
    <message>
      <source>The key is set. It applies from the next run, or after a rebuild.</source>
      <translation>主键已设置，将在下次运行或重建后生效。</translation>
    </message>
    <message>
      <source>The language changes when SpiderGUI is next started.</source>
      <translation>语言将在下次启动 SpiderGUI 时切换。</translation>
    </message>
    <message>
      <source>The link runs a script, and spells out no address to follow.</source>
      <translation>此链接运行的是脚本，没有可跟进的网址。</translation>
    </message>
    <message>
      <source>The link to the next page</source>
      <translation>下一页的链接</translation>
    </message>
    <message>
      <source>The list may go on. {reason}</source>
      <translation>列表可能还有后续内容。{reason}</translation>
    </message>
    <message>
      <source>The lists "{lists}" and "{other_lists}" both apply to this address, and would pair wrongly.</source>
      <translation>列表“{lists}”和“{other_lists}”都适用于此网址，会造成错误配对。</translation>
    </message>
    <message>
      <source>The log</source>
      <translation>日志</translation>
    </message>
    <message>
      <source>The login at {address} is forgotten.</source>
      <translation>已清除 {address} 的登录信息。</translation>
    </message>
    <message>
      <source>The login at {site} is forgotten.</source>
      <translation>已清除 {site} 的登录信息。</translation>
    </message>
    <message>
      <source>The login cannot be kept in {parent}: {cause}.</source>
      <translation>无法把登录信息保存到 {parent}：{cause}。</translation>
    </message>
    <message>
      <source>The login has expired</source>
      <translation>登录已过期</translation>
    </message>
    <message>
      <source>The login may still be in the keyring. {error}</source>
      <translation>登录信息可能仍在密钥环中。{error}</translation>
    </message>
    <message>
      <source>The mended rule gives “{value}” here. {what_else}</source>
      <translation>修复后的规则在此得到“{value}”。{what_else}</translation>
    </message>
    <message>
      <source>The most that one site is asked at once.</source>
      <translation>同时向一个网站发出的请求数上限。</translation>
    </message>
    <message>
      <source>The name "{wanted}" cannot be used, so the new column is "{name}".</source>
      <translation>名称“{wanted}”不可用，新列已命名为“{name}”。</translation>
    </message>
    <message>
      <source>The name "{wanted}" cannot be used, so the new column is "{title}".</source>
      <translation>名称“{wanted}”不可用，新列已命名为“{title}”。</translation>
    </message>
    <message>
      <source>The network is back.</source>
      <translation>网络已恢复。</translation>
    </message>
    <message>
      <source>The network or the site is down. The run is waiting, and goes on by itself when it is back.</source>
      <translation>网络或网站中断。运行正在等待，恢复后会自动继续。</translation>
    </message>
    <message>
      <source>The network or the site is down: nothing answers. Waiting for it to come back.</source>
      <translation>网络或网站中断，没有任何响应。正在等待恢复。</translation>
    </message>
    <message>
      <source>The network or the site stayed down</source>
      <translation>网络或网站持续中断</translation>
    </message>
    <message>
      <source>The next file is {name}. If a name is taken, it gets a number: no file is overwritten.</source>
      <translation>下一个文件是 {name}。如果重名会自动加上编号，不会覆盖任何文件。</translation>
    </message>
    <message>
      <source>The next page</source>
      <translation>下一页</translation>
    </message>
    <message>
      <source>The page at which you log in. The login itself is kept apart from the job.</source>
      <translation>用于登录的页面。登录信息与任务分开保存。</translation>
    </message>
    <message>
      <source>The page could not be loaded. {error}</source>
      <translation>无法加载页面。{error}</translation>
    </message>
    <message>
      <source>The page gets these rows from a JSON request. Asking for that directly is much faster.</source>
      <translation>这些行来自一个 JSON 请求，直接请求它会快得多。</translation>
    </message>
    <message>
      <source>The page lies beyond the depth limit of {depth}.</source>
      <translation>页面超出深度上限 {depth}。</translation>
    </message>
    <message>
      <source>The page tried to go to another, and was read as it was. For a pager, follow its next link.</source>
      <translation>页面试图跳转，已按跳转前的内容读取。如需翻页，请跟进其下一页链接。</translation>
    </message>
    <message>
      <source>The page was not reached.</source>
      <translation>尚未抓取到该页面。</translation>
    </message>
    <message>
      <source>The page {what}, which is past the limit.</source>
      <translation>页面{what}，超出上限。</translation>
    </message>
    <message>
      <source>The page's scripts need {value}: {reason}</source>
      <translation>页面脚本需要 {value}：{reason}</translation>
    </message>
    <message>
      <source>The pattern of the rule "{rule}" was still searching after {time}. Look for a repeat inside a repeat, or several .* in a row.</source>
      <translation>规则“{rule}”的正则表达式搜索了 {time}仍未结束。请检查是否有嵌套的重复，或连续多个 .*。</translation>
    </message>
    <message>
      <source>The program that draws the page crashed.</source>
      <translation>绘制页面的程序崩溃了。</translation>
    </message>
    <message>
      <source>The proxy</source>
      <translation>代理服务器</translation>
    </message>
    <message>
      <source>The records stand under keys that they do not repeat, and no column has those.</source>
      <translation>这些记录位于各自的键名之下，记录内不含键名，因此没有哪一列包含它们。</translation>
    </message>
    <message>
      <source>The reply has the unknown encoding "{name}".</source>
      <translation>响应使用了未知的编码“{name}”。</translation>
    </message>
    <message>
      <source>The reply is damaged.</source>
      <translation>响应已损坏。</translation>
    </message>
    <message>
      <source>The reply was cut off before its end.</source>
      <translation>响应在结束前被截断。</translation>
    </message>
    <message>
      <source>The request does not begin at the first page, since "{param}" is set. Earlier pages are not read.</source>
      <translation>由于设置了“{param}”，请求不是从第一页开始的。之前的页面不会被读取。</translation>
    </message>
    <message>
      <source>The request has more than the limit of {most_secrets} secrets.</source>
      <translation>请求中的密钥超过 {most_secrets} 个的上限。</translation>
    </message>
    <message>
      <source>The request has no number in "{param}" to count on from. Give it the first page's.</source>
      <translation>请求的“{param}”中没有可递增的数字。请填入第一页的值。</translation>
    </message>
    <message>
      <source>The request has no parameter for the page, so "{param}" is inferred from the reply. If the run stops because page 2 repeats page 1, the site calls it something else.</source>
      <translation>请求中没有页码参数，“{param}”是根据响应推断的。如果运行因第 2 页与第 1 页重复而停止，说明网站用的是别的参数名。</translation>
    </message>
    <message>
      <source>The request needs the secret "{name}", which is not for {url}.</source>
      <translation>请求需要密钥“{name}”，但它不适用于 {url}。</translation>
    </message>
    <message>
      <source>The request was aborted.</source>
      <translation>请求已中止。</translation>
    </message>
    <message>
      <source>The request's body is neither a form nor JSON, and SpiderGUI sends only those.</source>
      <translation>请求体既不是表单也不是 JSON，而 SpiderGUI 只发送这两种。</translation>
    </message>
    <message>
      <source>The request's body is no JSON object or list that can be sent. Check its quotes.</source>
      <translation>请求体不是可发送的 JSON 对象或列表。请检查其中的引号。</translation>
    </message>
    <message>
      <source>The required "{lacks}" is empty.</source>
      <translation>必填列“{lacks}”为空。</translation>
    </message>
    <message>
      <source>The right value</source>
      <translation>正确的值</translation>
    </message>
    <message>
      <source>The robots.txt of {host} asks for {time} between requests.</source>
      <translation>{host} 的 robots.txt 要求请求间隔 {time}。</translation>
    </message>
    <message>
      <source>The rows appear here once there is a page to try the rules on.</source>
      <translation>有了可试用规则的页面后，结果行会显示在这里。</translation>
    </message>
    <message>
      <source>The rows in {target} were exported under another key, so these cannot update them. Give another name for the table.</source>
      <translation>{target} 中的行是按另一个主键导出的，无法用这些行更新。请换一个表名。</translation>
    </message>
    <message>
      <source>The rows need a new or wider column in {target}, which would lose its triggers or foreign keys. Nothing was changed. Export to another table, or change the columns in the database first.</source>
      <translation>这些行需要在 {target} 中新增或加宽列，这会丢失其触发器或外键。未做任何更改。请导出到其他表，或先在数据库中修改列。</translation>
    </message>
    <message>
      <source>The rows of an input cannot be rebuilt once their pages are freed. Start a new run.</source>
      <translation>页面被清理后，来自输入表格的行无法重建。请开始新的运行。</translation>
    </message>
    <message>
      <source>The rule "{kind}" finds no link on its page, so there is no detail page to show.</source>
      <translation>规则“{kind}”在页面上没有找到链接，因此没有可显示的详情页。</translation>
    </message>
    <message>
      <source>The rule finds no link.</source>
      <translation>规则没有找到链接。</translation>
    </message>
    <message>
      <source>The rules find nothing on this page.</source>
      <translation>规则在此页面上没有找到内容。</translation>
    </message>
    <message>
      <source>The rules found nothing on {count:,} pages that should have data.</source>
      <translation>有 {count:,} 个页面本应有数据，但规则未找到任何内容。</translation>
    </message>
    <message>
      <source>The rules have changed since the rows were made.</source>
      <translation>这些行生成之后，规则已更改。</translation>
    </message>
    <message>
      <source>The rules lead to {count:,} pages never fetched, now in the run queue.</source>
      <translation>规则指向 {count:,} 个从未抓取的页面，已加入待抓取队列。</translation>
    </message>
    <message>
      <source>The rules or start pages have changed since the latest run began, and one table cannot mix the two. Apply the change to the stored pages with `spidergui rebuild`, or start a new run with --restart.</source>
      <translation>最近一次运行开始后，规则或起始页已更改，新旧结果不能混在同一张表中。请用 `spidergui rebuild` 将更改应用到已保存的页面，或用 --restart 重新运行。</translation>
    </message>
    <message>
      <source>The rules or start pages have changed since this run began, and one table cannot mix the two.

Rebuild applies the change to the stored pages, after which the run can go on. A new run fetches all again.</source>
      <translation>此次运行开始后，规则或起始页已更改，新旧结果不能混在同一张表中。

“重建”会把更改应用到已保存的页面，之后可继续运行。“重新运行”会重新抓取全部页面。</translation>
    </message>
    <message>
      <source>The rules read JSON, and this is none: {why_not_json}.</source>
      <translation>规则读取的是 JSON，但此页面不是：{why_not_json}。</translation>
    </message>
    <message>
      <source>The run ended at the page limit.</source>
      <translation>运行因达到页数上限而结束。</translation>
    </message>
    <message>
      <source>The run ended at the time limit.</source>
      <translation>运行因达到时间上限而结束。</translation>
    </message>
    <message>
      <source>The run found fewer than half as many rows as the table has.</source>
      <translation>本次运行找到的行数不到表中行数的一半。</translation>
    </message>
    <message>
      <source>The run found no rows.</source>
      <translation>本次运行未找到任何行。</translation>
    </message>
    <message>
      <source>The run has no rows. Its receipt, on the Run tab, says why.</source>
      <translation>本次运行没有任何行。原因见“运行”选项卡中的运行报告。</translation>
    </message>
    <message>
      <source>The run is paused, because the login has expired. No page is lost.</source>
      <translation>登录已过期，运行已暂停。不会丢失任何页面。</translation>
    </message>
    <message>
      <source>The run is paused, because the site shows a captcha or a block page. No page is lost.</source>
      <translation>网站显示验证码或拦截页面，运行已暂停。不会丢失任何页面。</translation>
    </message>
    <message>
      <source>The run is under way.</source>
      <translation>正在运行。</translation>
    </message>
    <message>
      <source>The run is unfinished, so rows may be missing.</source>
      <translation>运行尚未完成，可能缺少部分行。</translation>
    </message>
    <message>
      <source>The run reached its time limit before a start page answered.</source>
      <translation>起始页尚未响应，运行就已达到时间上限。</translation>
    </message>
    <message>
      <source>The run will download each file, and put its path into the table. “Save as” says how it is named.</source>
      <translation>运行时会下载每个文件，并把路径写入表格。文件名由“保存为”决定。</translation>
    </message>
    <message>
      <source>The saved job runs while SpiderGUI is open or in the tray. A missed run is made up once.</source>
      <translation>已保存的任务会在 SpiderGUI 打开或驻留托盘时运行。错过的运行会补一次。</translation>
    </message>
    <message>
      <source>The schedule is no longer watched. The run goes on as soon as it is again.</source>
      <translation>定时已不再有程序看管。恢复看管后，运行会立即继续。</translation>
    </message>
    <message>
      <source>The secret "{name}" cannot be had. {error} Set {variable} instead.</source>
      <translation>无法获取密钥“{name}”。{error}请改为设置 {variable}。</translation>
    </message>
    <message>
      <source>The secret "{name}" goes only to {home}, and this job does not start there.</source>
      <translation>密钥“{name}”只会发送给 {home}，而此任务并非从那里开始。</translation>
    </message>
    <message>
      <source>The secret "{name}" is longer than the limit of {longest_secret:,} characters.</source>
      <translation>密钥“{name}”超出 {longest_secret:,} 个字符的上限。</translation>
    </message>
    <message>
      <source>The secret "{name}" is not in the keyring of this computer. Enter it in Settings, or with `spidergui secret set`, or set {variable}.</source>
      <translation>本机的密钥环中没有密钥“{name}”。请在“设置”中或用 `spidergui secret set` 输入，或设置 {variable}。</translation>
    </message>
    <message>
      <source>The secret "{name}" must be one line of text, without control characters.</source>
      <translation>密钥“{name}”必须是单行文本，且不含控制字符。</translation>
    </message>
    <message>
      <source>The server accepted the request, but sent no page (HTTP 202).</source>
      <translation>服务器接受了请求，但没有返回页面（HTTP 202）。</translation>
    </message>
    <message>
      <source>The server sent a message in place of the file: {message}</source>
      <translation>服务器返回的是一条消息，而不是文件：{message}</translation>
    </message>
    <message>
      <source>The server sent a web page in place of the file.</source>
      <translation>服务器返回的是网页，而不是文件。</translation>
    </message>
    <message>
      <source>The server sent nothing in place of the file.</source>
      <translation>服务器没有返回文件内容。</translation>
    </message>
    <message>
      <source>The server sent only a part of the page (HTTP 206).</source>
      <translation>服务器只返回了页面的一部分（HTTP 206）。</translation>
    </message>
    <message>
      <source>The site asks for a login. Choose Job ▸ Log In, or run `spidergui login`.</source>
      <translation>网站要求登录。请选择“任务 ▸ 登录”，或运行 `spidergui login`。</translation>
    </message>
    <message>
      <source>The site asks for the login again.</source>
      <translation>网站要求重新登录。</translation>
    </message>
    <message>
      <source>The site sent an error page in its place: “{notice}”</source>
      <translation>网站返回了错误页面：“{notice}”</translation>
    </message>
    <message>
      <source>The site shows a captcha or a block page</source>
      <translation>网站显示验证码或拦截页面</translation>
    </message>
    <message>
      <source>The site shows a captcha or a block page in its place. A longer delay may prevent that.</source>
      <translation>网站显示的是验证码或拦截页面。加大请求间隔或许可以避免。</translation>
    </message>
    <message>
      <source>The site's certificate is checked, though the command says not to.</source>
      <translation>虽然命令要求跳过，网站证书仍会被校验。</translation>
    </message>
    <message>
      <source>The site's robots.txt could not be read, so nothing is fetched from it: {reason}</source>
      <translation>无法读取网站的 robots.txt，因此不抓取该网站：{reason}</translation>
    </message>
    <message>
      <source>The site's robots.txt forbids this address.</source>
      <translation>网站的 robots.txt 禁止抓取此网址。</translation>
    </message>
    <message>
      <source>The sites of the start pages</source>
      <translation>起始页所在的网站</translation>
    </message>
    <message>
      <source>The start page {url} redirects to {host}, which joins the scope.</source>
      <translation>起始页 {url} 重定向到 {host}，该网站已纳入抓取范围。</translation>
    </message>
    <message>
      <source>The system's keyring is locked or failed ({error}).</source>
      <translation>系统的密钥环已锁定或出错（{error}）。</translation>
    </message>
    <message>
      <source>The system's keyring is switched off: it keeps nothing.</source>
      <translation>系统的密钥环已关闭，无法保存任何内容。</translation>
    </message>
    <message>
      <source>The system's proxy is a SOCKS proxy. Give the job an HTTP proxy.</source>
      <translation>系统代理是 SOCKS 代理。请为任务设置 HTTP 代理。</translation>
    </message>
    <message>
      <source>The text of a button such as Load more, or its CSS selector.</source>
      <translation>按钮的文字（如“加载更多”）或其 CSS 选择器。</translation>
    </message>
    <message>
      <source>The window needs a display, and there is none. The commands work without: spidergui --help</source>
      <translation>窗口需要图形显示环境，但当前没有。命令行无需图形环境即可使用：spidergui --help</translation>
    </message>
    <message>
      <source>The window needs a system library that is missing: {error}. See docs/install.md.</source>
      <translation>窗口缺少所需的系统库：{error}。请参阅 docs/install.md。</translation>
    </message>
    <message>
      <source>The workers appear here while this window runs the job.</source>
      <translation>在此窗口运行任务时，工作线程将显示在这里。</translation>
    </message>
    <message>
      <source>The {name} data of the reply is damaged.</source>
      <translation>响应的 {name} 数据已损坏。</translation>
    </message>
    <message>
      <source>There are no rows, because the job has no rule that makes a column.</source>
      <translation>没有结果行，因为任务中没有生成列的规则。</translation>
    </message>
    <message>
      <source>There are no rows. Check that the crawl reaches pages with {keywords} in their address, and preview one.</source>
      <translation>没有结果行。请确认抓取能到达网址含 {keywords} 的页面，并预览其中一个。</translation>
    </message>
    <message>
      <source>There are no rows. The start page has hardly any text, so its scripts probably build its content. Turn on “Run the pages’ scripts” in Settings, or set browser = true under [request].</source>
      <translation>没有结果行。起始页几乎没有文字，其内容很可能由脚本生成。请在“设置”中开启“运行页面脚本”，或在 [request] 下设置 browser = true。</translation>
    </message>
    <message>
      <source>There are no rows: all were dropped, most for lack of the required "{column}". Check its rule.</source>
      <translation>没有结果行：所有行都被丢弃，多数是因为缺少必填的“{column}”。请检查其规则。</translation>
    </message>
    <message>
      <source>There are no rows: the rules ({names}) found nothing on any page. Try them in the preview.</source>
      <translation>没有结果行：规则（{names}）在所有页面上都没有找到内容。请在预览中检查。</translation>
    </message>
    <message>
      <source>There are no such rows.</source>
      <translation>没有这样的行。</translation>
    </message>
    <message>
      <source>There are none yet.</source>
      <translation>目前还没有可选项。</translation>
    </message>
    <message>
      <source>There is already a rule or column "{new}".</source>
      <translation>已有名为“{new}”的规则或列。</translation>
    </message>
    <message>
      <source>There is no cookie from {sites} yet. Finish logging in first. If you have, the site keeps its login elsewhere: cancel, and use Job ▸ Paste as cURL.</source>
      <translation>还没有来自 {sites} 的 Cookie。请先完成登录。如果已登录，说明网站把登录信息存放在别处：请取消，改用“任务 ▸ 粘贴 cURL”。</translation>
    </message>
    <message>
      <source>There is no such file or folder as {path}.</source>
      <translation>文件或文件夹 {path} 不存在。</translation>
    </message>
    <message>
      <source>There is nothing to export: no run of this job has read a start page yet.</source>
      <translation>没有可导出的内容：此任务还没有哪次运行读取过起始页。</translation>
    </message>
    <message>
      <source>There is nothing to rebuild: no run of this job has read a start page yet.</source>
      <translation>没有可重建的内容：此任务还没有读取过起始页。</translation>
    </message>
    <message>
      <source>There is nothing to take there. Click on a text, a link or an image.</source>
      <translation>那里没有可提取的内容。请单击文本、链接或图片。</translation>
    </message>
    <message>
      <source>There is only a stand-in for {names}. Enter the whole value, with any “Bearer”, in Settings or with `spidergui secret set`.</source>
      <translation>{names} 只是占位符。请在“设置”中或用 `spidergui secret set` 输入完整的值（如有“Bearer”也要包含）。</translation>
    </message>
    <message>
      <source>These cells join the row that links to this page.</source>
      <translation>这些单元格会并入链接到此页面的那一行。</translation>
    </message>
    <message>
      <source>These headers are not sent: {names}. They go only to a site that the job spells out, and here the spreadsheet gives the site. To send them, begin the address of each row with the site, as in https://shop.example/p/{{Id}}.</source>
      <translation>以下请求头不会发送：{names}。它们只发往任务中写明的网站，而这里的网站由电子表格给出。要发送它们，请让每行的网址以网站开头，例如 https://shop.example/p/{{Id}}。</translation>
    </message>
    <message>
      <source>These headers have changed since the latest run began: {names}. The site may now send other pages, and one table cannot mix the two. Put the headers back, or start a new run.</source>
      <translation>最近一次运行开始后，以下请求头已更改：{names}。网站现在可能返回不同的页面，而一张表不能混用两者。请改回请求头，或开始新的运行。</translation>
    </message>
    <message>
      <source>These rows were dropped, because an earlier row has the same key. They are not exported.</source>
      <translation>这些行因前面已有主键相同的行而被丢弃，不会导出。</translation>
    </message>
    <message>
      <source>These rows were dropped, because the required "{column}" is empty. They are not exported.</source>
      <translation>这些行因必填列“{column}”为空而被丢弃，不会导出。</translation>
    </message>
    <message>
      <source>This computer has no keyring, such as GNOME Keyring or KWallet.</source>
      <translation>本机没有密钥环（如 GNOME Keyring 或 KWallet）。</translation>
    </message>
    <message>
      <source>This could not be cleaned, or could be read in two ways, and stays as it is.</source>
      <translation>此值无法清洗或有歧义，因此保持原样。</translation>
    </message>
    <message>
      <source>This holds several requests, and a job starts from one. {how_to_copy}</source>
      <translation>这里包含多个请求，而任务只能从一个请求开始。{how_to_copy}</translation>
    </message>
    <message>
      <source>This is a GET with a body, which SpiderGUI cannot send. Many APIs take it as -X POST too.</source>
      <translation>这是带请求体的 GET 请求，SpiderGUI 无法发送。许多 API 也接受 -X POST。</translation>
    </message>
    <message>
      <source>This is a HEAD request, which brings no page. Remove -I from the command.</source>
      <translation>这是 HEAD 请求，不会返回页面。请从命令中去掉 -I。</translation>
    </message>
    <message>
      <source>This is a feed or sitemap with {count:,} links. The rules run on each page in it.</source>
      <translation>这是含 {count:,} 个链接的订阅源或站点地图。规则会用于其中的每个页面。</translation>
    </message>
    <message>
      <source>This is a feed or sitemap. These rules take each page in it as an article, and were tried on none.</source>
      <translation>这是订阅源或站点地图。这些规则把其中每个页面作为文章处理，尚未在任何页面上试用。</translation>
    </message>
    <message>
      <source>This is a file of the type {kind}, and no page.</source>
      <translation>这是 {kind} 类型的文件，不是页面。</translation>
    </message>
    <message>
      <source>This is a login page. Log in to get at the pages behind it.</source>
      <translation>这是登录页面。登录后才能访问其后的页面。</translation>
    </message>
    <message>
      <source>This is a saved page, so nothing was fetched for it.</source>
      <translation>这是已保存的页面，因此没有联网获取任何内容。</translation>
    </message>
    <message>
      <source>This is no cURL command. {advice}</source>
      <translation>这不是 cURL 命令。{advice}</translation>
    </message>
    <message>
      <source>This is not a valid address.</source>
      <translation>这不是有效的网址。</translation>
    </message>
    <message>
      <source>This is not the URL of a SQLite, PostgreSQL or MySQL database. {forms}</source>
      <translation>这不是 SQLite、PostgreSQL 或 MySQL 数据库的 URL。{forms}</translation>
    </message>
    <message>
      <source>This is the site's login page.</source>
      <translation>这是网站的登录页面。</translation>
    </message>
    <message>
      <source>This is {tool}, and no cURL command. {advice}</source>
      <translation>这是 {tool}，不是 cURL 命令。{advice}</translation>
    </message>
    <message>
      <source>This is {what}, but no page in it could be loaded.{fault}</source>
      <translation>这是{what}，但其中的页面都无法加载。{fault}</translation>
    </message>
    <message>
      <source>This is {what}. The rules run on each page in it, and are tried on {url}</source>
      <translation>这是{what}。规则将在其中的每个页面上运行，现在试用于 {url}</translation>
    </message>
    <message>
      <source>This job has a schedule, which is not turned on here: {schedule}.</source>
      <translation>此任务设有定时，但尚未在本机启用：{schedule}。</translation>
    </message>
    <message>
      <source>This job needs a login, and this computer has none for it.</source>
      <translation>此任务需要登录，但本机没有其登录信息。</translation>
    </message>
    <message>
      <source>This link would log out.</source>
      <translation>此链接会退出登录。</translation>
    </message>
    <message>
      <source>This page has no links.</source>
      <translation>此页面没有链接。</translation>
    </message>
    <message>
      <source>This page is one long list, so the article rules were not tried on it.</source>
      <translation>此页面是一个长列表，因此未在其上试用文章规则。</translation>
    </message>
    <message>
      <source>This page is only being previewed. The job starts elsewhere.</source>
      <translation>此页面仅用于预览，任务从别处开始。</translation>
    </message>
    <message>
      <source>This page’s list is built by scripts. With them, it has {rows}.</source>
      <translation>此页面的列表由脚本生成。运行脚本可得到 {rows}。</translation>
    </message>
    <message>
      <source>This request sends a multipart form, as for an upload. SpiderGUI sends only plain forms and JSON.</source>
      <translation>此请求发送的是 multipart 表单（如用于上传）。SpiderGUI 只发送普通表单和 JSON。</translation>
    </message>
    <message>
      <source>This request uploads a file. SpiderGUI only reads, with GET and POST.</source>
      <translation>此请求会上传文件。SpiderGUI 只用 GET 和 POST 读取数据。</translation>
    </message>
    <message>
      <source>This run has {count:,} rows, and earlier ones had about {usual:,}.</source>
      <translation>本次运行有 {count:,} 行，而之前的运行约有 {usual:,} 行。</translation>
    </message>
    <message>
      <source>Thu</source>
      <translation>周四</translation>
    </message>
    <message>
      <source>Tick at least one day.</source>
      <translation>请至少勾选一天。</translation>
    </message>
    <message>
      <source>Time</source>
      <translation>时间</translation>
    </message>
    <message>
      <source>Time of day</source>
      <translation>时刻</translation>
    </message>
    <message>
      <source>Time spent crawling, without pauses.</source>
      <translation>抓取所用的时间，不含暂停。</translation>
    </message>
    <message>
      <source>To</source>
      <translation>导出为</translation>
    </message>
    <message>
      <source>To a detail page</source>
      <translation>进入详情页</translation>
    </message>
    <message>
      <source>To finish one branch of a site before the next.</source>
      <translation>先抓完网站的一个分支，再抓下一个。</translation>
    </message>
    <message>
      <source>To get further pages, the query needs a variable for the cursor, such as "after: $cursor".</source>
      <translation>要获取后续页面，查询中需要一个游标变量，例如 "after: $cursor"。</translation>
    </message>
    <message>
      <source>To make the table match this run anyway, use `spidergui export` with --force.</source>
      <translation>如仍要让该表与本次运行一致，请使用 `spidergui export` 并加上 --force。</translation>
    </message>
    <message>
      <source>To spend few pages on one subject. It needs a topic.</source>
      <translation>用较少的页面覆盖一个主题。需要设置主题。</translation>
    </message>
    <message>
      <source>To the next page</source>
      <translation>进入下一页</translation>
    </message>
    <message>
      <source>Took out {count:,} rows without a key, which the job no longer has in that form.</source>
      <translation>已移除 {count:,} 行没有主键的数据，任务中已没有与之相同的行。</translation>
    </message>
    <message>
      <source>Topic</source>
      <translation>主题</translation>
    </message>
    <message>
      <source>Topic words</source>
      <translation>主题词</translation>
    </message>
    <message>
      <source>Traditional Chinese</source>
      <translation>繁体中文</translation>
    </message>
    <message>
      <source>Tree</source>
      <translation>树</translation>
    </message>
    <message>
      <source>Tried {count:,} pages.</source>
      <translation>已试 {count:,} 个页面。</translation>
    </message>
    <message>
      <source>Tries</source>
      <translation>尝试次数</translation>
    </message>
    <message>
      <source>Try Again</source>
      <translation>重试</translation>
    </message>
    <message>
      <source>Try the example</source>
      <translation>试用示例</translation>
    </message>
    <message>
      <source>Try {pages_to_try} pages</source>
      <translation>试 {pages_to_try} 个页面</translation>
    </message>
    <message>
      <source>Trying {count:,} failed pages again.</source>
      <translation>正在重试 {count:,} 个失败的页面。</translation>
    </message>
    <message>
      <source>Tue</source>
      <translation>周二</translation>
    </message>
    <message>
      <source>Turkish</source>
      <translation>土耳其文</translation>
    </message>
    <message>
      <source>Turn a website into a table</source>
      <translation>把网站变成表格</translation>
    </message>
    <message>
      <source>Turn by</source>
      <translation>翻页方式</translation>
    </message>
    <message>
      <source>Turn it on…</source>
      <translation>启用…</translation>
    </message>
    <message>
      <source>Type a cron line, such as 0 7 * * * for every day at 7:00.</source>
      <translation>请输入 cron 表达式，例如 0 7 * * * 表示每天 7:00。</translation>
    </message>
    <message>
      <source>Type the time on a 24-hour clock, such as 07:00 or 18:30.</source>
      <translation>请按 24 小时制输入时间，例如 07:00 或 18:30。</translation>
    </message>
    <message>
      <source>UPPER CASE</source>
      <translation>转为大写</translation>
    </message>
    <message>
      <source>Unchanged</source>
      <translation>无变化</translation>
    </message>
    <message>
      <source>Unicode</source>
      <translation>通用字符集</translation>
    </message>
    <message>
      <source>Unit</source>
      <translation>单位</translation>
    </message>
    <message>
      <source>Unmark</source>
      <translation>取消标记</translation>
    </message>
    <message>
      <source>Until no new rows come.</source>
      <translation>直到不再出现新行。</translation>
    </message>
    <message>
      <source>Use a spreadsheet…</source>
      <translation>使用电子表格…</translation>
    </message>
    <message>
      <source>Use it</source>
      <translation>采用</translation>
    </message>
    <message>
      <source>Use stored pages</source>
      <translation>使用已保存的页面</translation>
    </message>
    <message>
      <source>Use the JSON Request</source>
      <translation>使用 JSON 请求</translation>
    </message>
    <message>
      <source>Use the JSON request</source>
      <translation>使用 JSON 请求</translation>
    </message>
    <message>
      <source>Use these rows</source>
      <translation>使用这些行</translation>
    </message>
    <message>
      <source>Value</source>
      <translation>值</translation>
    </message>
    <message>
      <source>Vietnamese</source>
      <translation>越南文</translation>
    </message>
    <message>
      <source>View of the sample</source>
      <translation>样本视图</translation>
    </message>
    <message>
      <source>Wait for</source>
      <translation>等待元素</translation>
    </message>
    <message>
      <source>Waiting for the keyring…</source>
      <translation>正在等待密钥环…</translation>
    </message>
    <message>
      <source>Waiting for the next time.</source>
      <translation>正在等待下次定时。</translation>
    </message>
    <message>
      <source>Waiting {time} before asking {host} again: {reason}</source>
      <translation>等待 {time}后再请求 {host}：{reason}</translation>
    </message>
    <message>
      <source>Web pages, JSON and feeds (*.html *.htm *.xhtml *.json *.xml)</source>
      <translation>网页、JSON 和订阅源 (*.html *.htm *.xhtml *.json *.xml)</translation>
    </message>
    <message>
      <source>Wed</source>
      <translation>周三</translation>
    </message>
    <message>
      <source>Weight of {order}</source>
      <translation>{order}的权重</translation>
    </message>
    <message>
      <source>Western European</source>
      <translation>西欧语言</translation>
    </message>
    <message>
      <source>What the crawl is about</source>
      <translation>抓取的主题</translation>
    </message>
    <message>
      <source>What to find</source>
      <translation>查找内容</translation>
    </message>
    <message>
      <source>When</source>
      <translation>时间安排</translation>
    </message>
    <message>
      <source>When a run ends, its receipt appears here.</source>
      <translation>运行结束后，运行报告将显示在这里。</translation>
    </message>
    <message>
      <source>When the job runs again</source>
      <translation>任务再次运行时</translation>
    </message>
    <message>
      <source>When to run</source>
      <translation>运行时间</translation>
    </message>
    <message>
      <source>When to run by itself</source>
      <translation>何时自动运行</translation>
    </message>
    <message>
      <source>When to stop</source>
      <translation>何时停止</translation>
    </message>
    <message>
      <source>Where "{column}" is now empty, the table keeps its earlier values.</source>
      <translation>“{column}”现在为空的地方，表中保留了原有的值。</translation>
    </message>
    <message>
      <source>Where to start</source>
      <translation>从哪里开始</translation>
    </message>
    <message>
      <source>Which links to follow</source>
      <translation>跟进哪些链接</translation>
    </message>
    <message>
      <source>Which waiting page is fetched next. Detail pages always go first.</source>
      <translation>接下来抓取哪个页面。详情页始终优先。</translation>
    </message>
    <message>
      <source>Why</source>
      <translation>原因</translation>
    </message>
    <message>
      <source>Will fetch</source>
      <translation>将抓取</translation>
    </message>
    <message>
      <source>With their pages and queues. Of older runs, every record is kept.</source>
      <translation>连同其页面和队列。更早的运行仍保留全部记录。</translation>
    </message>
    <message>
      <source>Worker {number} was killed, and worker {other_number} takes its place. {reason} ({attempt})</source>
      <translation>工作线程 {number} 已终止，由工作线程 {other_number} 接替。{reason}（{attempt}）</translation>
    </message>
    <message>
      <source>Workers</source>
      <translation>工作线程</translation>
    </message>
    <message>
      <source>Write sqlite:///FILE, postgresql://USER@HOST:PORT/DATABASE or mysql://USER@HOST:PORT/DATABASE.</source>
      <translation>请写成 sqlite:///文件、postgresql://用户@主机:端口/数据库 或 mysql://用户@主机:端口/数据库。</translation>
    </message>
    <message>
      <source>Write the rows to a file or a database</source>
      <translation>把结果行写入文件或数据库</translation>
    </message>
    <message>
      <source>Writing &amp;Rules</source>
      <translation>编写规则(&amp;R)</translation>
    </message>
    <message>
      <source>Wrote {count:,} new or changed rows to {target}.</source>
      <translation>已将新增或有变化的 {count:,} 行写入 {target}。</translation>
    </message>
    <message>
      <source>Wrote {count:,} rows to {target}.</source>
      <translation>已将 {count:,} 行写入 {target}。</translation>
    </message>
    <message>
      <source>You are logged in at {address}.</source>
      <translation>已登录 {address}。</translation>
    </message>
    <message>
      <source>You are logged in.</source>
      <translation>已登录。</translation>
    </message>
    <message>
      <source>Your password at {host}:</source>
      <translation>{host} 的密码：</translation>
    </message>
    <message>
      <source>Your scheduled jobs go on. To end them, choose Quit in this icon’s menu.</source>
      <translation>定时任务会继续运行。如需结束，请在此图标的菜单中选择“退出”。</translation>
    </message>
    <message>
      <source>Your user name at {host}:</source>
      <translation>{host} 的用户名：</translation>
    </message>
    <message>
      <source>[{count:,} items]</source>
      <translation>[{count:,} 项]</translation>
    </message>
    <message>
      <source>a blend needs an order with a weight above 0, such as {{ best-first = 3, opic = 1 }}.</source>
      <translation>混合顺序中至少要有一个权重大于 0，例如 {{ best-first = 3, opic = 1 }}。</translation>
    </message>
    <message>
      <source>a call of fetch</source>
      <translation>fetch 调用</translation>
    </message>
    <message>
      <source>a cell rule must be in a rule that finds table rows, such as {{ css = "tr", take = "each" }}.</source>
      <translation>单元格规则必须位于查找表格行的规则之内，例如 {{ css = "tr", take = "each" }}。</translation>
    </message>
    <message>
      <source>a cell rule must be in a rule that finds table rows.</source>
      <translation>单元格规则必须位于查找表格行的规则之内。</translation>
    </message>
    <message>
      <source>a column's name goes between braces: {{{template}}}.</source>
      <translation>列名须写在花括号中：{{{template}}}。</translation>
    </message>
    <message>
      <source>a feed of {count:,} pages</source>
      <translation>包含 {count:,} 个页面的订阅源</translation>
    </message>
    <message>
      <source>a field after #/ needs browser = true under [request], which runs the pages' scripts.</source>
      <translation>#/ 之后的字段需要在 [request] 下设置 browser = true，以运行页面脚本。</translation>
    </message>
    <message>
      <source>a field is a column's name between plain braces, such as {{Website}}.</source>
      <translation>字段是写在半角花括号中的列名，例如 {{Website}}。</translation>
    </message>
    <message>
      <source>a header's name may hold only letters, digits and hyphens.</source>
      <translation>请求头名称只能包含字母、数字和连字符。</translation>
    </message>
    <message>
      <source>a header's value must be one line, without control characters.</source>
      <translation>请求头的值必须为单行，且不含控制字符。</translation>
    </message>
    <message>
      <source>a job must hold no password. Set such a proxy in the system, and leave this empty.</source>
      <translation>任务中不能含有密码。请在系统中设置此类代理，并将此项留空。</translation>
    </message>
    <message>
      <source>a job with a topic has a column "{taken}" of its own. Choose another name.</source>
      <translation>设置了主题的任务自带“{taken}”列。请另取名称。</translation>
    </message>
    <message>
      <source>a limit</source>
      <translation>达到上限</translation>
    </message>
    <message>
      <source>a loop</source>
      <translation>循环</translation>
    </message>
    <message>
      <source>a name cannot hold &lt; &gt; : " | ? * or a brace of its own.</source>
      <translation>名称中不能含有 &lt; &gt; : " | ? * 或多余的花括号。</translation>
    </message>
    <message>
      <source>a number</source>
      <translation>数字</translation>
    </message>
    <message>
      <source>a number in it is out of range</source>
      <translation>其中有数字超出范围</translation>
    </message>
    <message>
      <source>a page already read</source>
      <translation>页面已读取过</translation>
    </message>
    <message>
      <source>a page or file</source>
      <translation>页面或文件</translation>
    </message>
    <message>
      <source>a pager that counts ends at an empty list, so its page needs a rule that takes "each" match.</source>
      <translation>按计数翻页在遇到空列表时结束，因此页面上需要一条逐个提取（"each"）的规则。</translation>
    </message>
    <message>
      <source>a pager that counts must see the whole list. Take out the filter, and drop rows with `require`.</source>
      <translation>按计数翻页必须看到完整的列表。请去掉筛选条件，改用 `require` 丢弃行。</translation>
    </message>
    <message>
      <source>a pager that counts needs the parameter to count in, such as param = "page".</source>
      <translation>按计数翻页需要指定计数参数，例如 param = "page"。</translation>
    </message>
    <message>
      <source>a pattern that is followed needs one group, around the address. Write the others as (?:...).</source>
      <translation>用于跟进的正则表达式只能有一个分组，用来括住网址。其他分组请写成 (?:...)。</translation>
    </message>
    <message>
      <source>a range does not work here. For further pages, add a rule that follows the next page.</source>
      <translation>此处不能使用范围。如需更多页面，请添加一条跟进下一页的规则。</translation>
    </message>
    <message>
      <source>a read failed, and the store could not be checked. Keep its files, and start SpiderGUI again. SQLite said: {error}.</source>
      <translation>读取失败，且无法检查存储文件。请保留其所有文件，并重新启动 SpiderGUI。SQLite 的提示：{error}。</translation>
    </message>
    <message>
      <source>a read failed, but a fresh check finds the store sound. Its files may have been changed while they were open. Keep them all, and start SpiderGUI again.</source>
      <translation>读取失败，但重新检查后存储文件完好。其文件可能在打开期间被改动过。请保留所有文件，并重新启动 SpiderGUI。</translation>
    </message>
    <message>
      <source>a request has form fields or a JSON body, and not both.</source>
      <translation>请求只能有表单字段或 JSON 请求体，不能两者都有。</translation>
    </message>
    <message>
      <source>a rule needs a name.</source>
      <translation>规则需要一个名称。</translation>
    </message>
    <message>
      <source>a rule needs exactly one of {names}.</source>
      <translation>规则必须有且只有 {names} 中的一项。</translation>
    </message>
    <message>
      <source>a schedule has cron or every_minutes, and not both.</source>
      <translation>定时只能用 cron 或 every_minutes，不能两者都用。</translation>
    </message>
    <message>
      <source>a secret's name may hold only English letters, digits, hyphens and underscores.</source>
      <translation>密钥名称只能包含英文字母、数字、连字符和下划线。</translation>
    </message>
    <message>
      <source>a sitemap of {count:,} pages</source>
      <translation>包含 {count:,} 个页面的站点地图</translation>
    </message>
    <message>
      <source>a skipped link</source>
      <translation>链接被跳过</translation>
    </message>
    <message>
      <source>a text in it has half of a \u pair.</source>
      <translation>其中一段文本含有不成对的 \u 代理项。</translation>
    </message>
    <message>
      <source>a topic needs words, or relevant examples.</source>
      <translation>主题需要主题词或相关示例。</translation>
    </message>
    <message>
      <source>a whole number</source>
      <translation>整数</translation>
    </message>
    <message>
      <source>about {time} left</source>
      <translation>剩余约 {time}</translation>
    </message>
    <message>
      <source>active##a state</source>
      <translation>抓取中</translation>
    </message>
    <message>
      <source>against##a topic</source>
      <translation>反对</translation>
    </message>
    <message>
      <source>an address is longer than the limit of {limit:,} characters.</source>
      <translation>有网址超出 {limit:,} 个字符的上限。</translation>
    </message>
    <message>
      <source>an earlier run had all its rows.</source>
      <translation>其中各行在之前的运行中都已有。</translation>
    </message>
    <message>
      <source>an empty page</source>
      <translation>空页</translation>
    </message>
    <message>
      <source>an error</source>
      <translation>出错</translation>
    </message>
    <message>
      <source>an index of {count:,} sitemaps</source>
      <translation>包含 {count:,} 个站点地图的索引</translation>
    </message>
    <message>
      <source>an input needs its file, such as file = "shops.xlsx".</source>
      <translation>输入表格需要指定文件，例如 file = "shops.xlsx"。</translation>
    </message>
    <message>
      <source>another program has the store locked. Close it there, and try again.</source>
      <translation>存储文件被其他程序锁定。请在该程序中关闭它，然后重试。</translation>
    </message>
    <message>
      <source>any page; or a keyword of the address</source>
      <translation>任何页面，或网址中的关键词</translation>
    </message>
    <message>
      <source>as in the last run</source>
      <translation>与上次运行相同</translation>
    </message>
    <message>
      <source>as not relevant</source>
      <translation>不相关</translation>
    </message>
    <message>
      <source>as relevant</source>
      <translation>相关</translation>
    </message>
    <message>
      <source>as stored</source>
      <translation>按已保存的结果</translation>
    </message>
    <message>
      <source>as the page</source>
      <translation>随页面</translation>
    </message>
    <message>
      <source>as undecided</source>
      <translation>未定</translation>
    </message>
    <message>
      <source>at</source>
      <translation>时间</translation>
    </message>
    <message>
      <source>at once</source>
      <translation>立即</translation>
    </message>
    <message>
      <source>bad certificate</source>
      <translation>证书无效</translation>
    </message>
    <message>
      <source>best-first needs a topic: give words or relevant examples under [topic].</source>
      <translation>best-first 需要主题：请在 [topic] 下填写主题词或相关示例。</translation>
    </message>
    <message>
      <source>browser crashed</source>
      <translation>浏览器崩溃</translation>
    </message>
    <message>
      <source>by</source>
      <translation>步长</translation>
    </message>
    <message>
      <source>by a script</source>
      <translation>由脚本跳转</translation>
    </message>
    <message>
      <source>cannot be read: {cause}. If another program has it open, close it there.</source>
      <translation>无法读取：{cause}。如果它已在其他程序中打开，请先关闭。</translation>
    </message>
    <message>
      <source>cannot stand in the name of a site</source>
      <translation>不能用在网站域名中</translation>
    </message>
    <message>
      <source>captcha or block page</source>
      <translation>验证码或拦截页面</translation>
    </message>
    <message>
      <source>changed##a row</source>
      <translation>有变化</translation>
    </message>
    <message>
      <source>connecting</source>
      <translation>连接</translation>
    </message>
    <message>
      <source>could not be read</source>
      <translation>无法读取</translation>
    </message>
    <message>
      <source>could not be saved</source>
      <translation>无法保存</translation>
    </message>
    <message>
      <source>damaged reply</source>
      <translation>响应损坏</translation>
    </message>
    <message>
      <source>data.items, or author.name, or tags[0]</source>
      <translation>如 data.items、author.name 或 tags[0]</translation>
    </message>
    <message>
      <source>days</source>
      <translation>天</translation>
    </message>
    <message>
      <source>detail</source>
      <translation>详情页</translation>
    </message>
    <message>
      <source>does not start with http:// or https://</source>
      <translation>不以 http:// 或 https:// 开头</translation>
    </message>
    <message>
      <source>done##a state</source>
      <translation>已完成</translation>
    </message>
    <message>
      <source>download</source>
      <translation>下载</translation>
    </message>
    <message>
      <source>dropped: an earlier row has the same key</source>
      <translation>被丢弃：主键与之前的行相同</translation>
    </message>
    <message>
      <source>dropped: on a repeated page</source>
      <translation>被丢弃：位于重复的页面</translation>
    </message>
    <message>
      <source>dropped: the required "{column}" is empty</source>
      <translation>被丢弃：必填的“{column}”为空</translation>
    </message>
    <message>
      <source>each</source>
      <translation>逐个</translation>
    </message>
    <message>
      <source>each step stands in braces of its own, such as {{ default = "none" }}.</source>
      <translation>每个步骤须单独写在一对花括号中，例如 {{ default = "none" }}。</translation>
    </message>
    <message>
      <source>empty pages</source>
      <translation>连续空页</translation>
    </message>
    <message>
      <source>endless redirects</source>
      <translation>无限重定向</translation>
    </message>
    <message>
      <source>error##a state</source>
      <translation>错误</translation>
    </message>
    <message>
      <source>every</source>
      <translation>每</translation>
    </message>
    <message>
      <source>every export has a column "{column}" of its own. Choose another name.</source>
      <translation>每次导出都自带“{column}”列。请换一个名称。</translation>
    </message>
    <message>
      <source>filled on {filled:,} of {total:,}</source>
      <translation>{total:,} 个中有 {filled:,} 个有值</translation>
    </message>
    <message>
      <source>for##a topic</source>
      <translation>支持</translation>
    </message>
    <message>
      <source>getting ready</source>
      <translation>准备</translation>
    </message>
    <message>
      <source>gives rows of more than {limit:,} characters in all</source>
      <translation>生成的行合计多于 {limit:,} 个字符</translation>
    </message>
    <message>
      <source>h1, or li.book, or #price</source>
      <translation>如 h1、li.book 或 #price</translation>
    </message>
    <message>
      <source>has a quote (") in line {begun:,} that is not closed where its cell ends. {resave}</source>
      <translation>的第 {begun:,} 行有一个引号（"）到单元格结束时仍未闭合。{resave}</translation>
    </message>
    <message>
      <source>has characters that could not be read</source>
      <translation>含有无法识别的字符</translation>
    </message>
    <message>
      <source>has more than the limit of {limit:,} cells. Split it, or remove columns.</source>
      <translation>超过 {limit:,} 个单元格的上限。请拆分文件或删除一些列。</translation>
    </message>
    <message>
      <source>has more than the limit of {limit:,} rows. Split it into several files.</source>
      <translation>超过 {limit:,} 行的上限。请拆分为多个文件。</translation>
    </message>
    <message>
      <source>has more than the limit of {limit} columns in row {number:,}. Remove some.</source>
      <translation>的第 {number:,} 行超过 {limit} 列的上限。请删除一些列。</translation>
    </message>
    <message>
      <source>has more than {limit:,} links</source>
      <translation>的链接多于 {limit:,} 个</translation>
    </message>
    <message>
      <source>has more than {limit:,} matches of the rule "{rule}"</source>
      <translation>中规则“{rule}”的匹配多于 {limit:,} 个</translation>
    </message>
    <message>
      <source>has no sheet {sheet}. {hint}</source>
      <translation>中没有工作表 {sheet}。{hint}</translation>
    </message>
    <message>
      <source>has nothing on the sheet "{sheet}".</source>
      <translation>的工作表“{sheet}”中没有内容。</translation>
    </message>
    <message>
      <source>holds</source>
      <translation>内容为</translation>
    </message>
    <message>
      <source>holds a user name or password, which a job must not</source>
      <translation>含有用户名或密码，不能写入任务</translation>
    </message>
    <message>
      <source>holds more than one address or line; give each address its own row</source>
      <translation>含有多个网址或多行内容，请每行只放一个网址</translation>
    </message>
    <message>
      <source>holds more than one address; give each its own entry</source>
      <translation>含有多个网址，请分开填写</translation>
    </message>
    <message>
      <source>hours</source>
      <translation>小时</translation>
    </message>
    <message>
      <source>idle</source>
      <translation>空闲</translation>
    </message>
    <message>
      <source>in##a parent rule</source>
      <translation>位于</translation>
    </message>
    <message>
      <source>internal fault</source>
      <translation>内部错误</translation>
    </message>
    <message>
      <source>is Excel's error {value}</source>
      <translation>是 Excel 错误值 {value}</translation>
    </message>
    <message>
      <source>is a Numbers or binary Excel file. Save it as .xlsx or .csv.</source>
      <translation>是 Numbers 文件或二进制 Excel 文件。请另存为 .xlsx 或 .csv。</translation>
    </message>
    <message>
      <source>is a formula without a saved result; open the workbook in Excel and save it</source>
      <translation>是未保存计算结果的公式，请用 Excel 打开工作簿并保存</translation>
    </message>
    <message>
      <source>is a text file, which has no sheets. Remove this key.</source>
      <translation>是文本文件，没有工作表。请删除此配置项。</translation>
    </message>
    <message>
      <source>is a web page or XML, whatever its name says. {resave}</source>
      <translation>实际上是网页或 XML，与扩展名不符。{resave}</translation>
    </message>
    <message>
      <source>is an e-mail address, not a web address</source>
      <translation>是电子邮件地址，不是网址</translation>
    </message>
    <message>
      <source>is blank, so the row has no address</source>
      <translation>为空，因此该行没有网址</translation>
    </message>
    <message>
      <source>is damaged, or is no Excel workbook. If it is text, let its name end in .csv.</source>
      <translation>已损坏，或不是 Excel 工作簿。如果是文本，请将扩展名改为 .csv。</translation>
    </message>
    <message>
      <source>is damaged, or is no Excel workbook. Open it in Excel and save it as .xlsx.</source>
      <translation>已损坏，或不是 Excel 工作簿。请用 Excel 打开并另存为 .xlsx。</translation>
    </message>
    <message>
      <source>is empty.</source>
      <translation>是空文件。</translation>
    </message>
    <message>
      <source>is larger than the limit of {limit} MB. Split it into several files.</source>
      <translation>超过 {limit} MB 的上限。请拆分为多个文件。</translation>
    </message>
    <message>
      <source>is larger than {limit} MB</source>
      <translation>大于 {limit} MB</translation>
    </message>
    <message>
      <source>is locked with a password. Save a copy without one.</source>
      <translation>有密码保护。请另存一份不带密码的副本。</translation>
    </message>
    <message>
      <source>is no .csv, .tsv, .txt, .xlsx, .xls or .ods file. Save it as one of those.</source>
      <translation>不是 .csv、.tsv、.txt、.xlsx、.xls 或 .ods 文件。请另存为其中一种。</translation>
    </message>
    <message>
      <source>is not a file.</source>
      <translation>不是文件。</translation>
    </message>
    <message>
      <source>is not a text file, or is damaged. If it is UTF-16, choose that encoding. {resave}</source>
      <translation>不是文本文件，或已损坏。如果它是 UTF-16，请选择该编码。{resave}</translation>
    </message>
    <message>
      <source>is not a web address</source>
      <translation>不是网址</translation>
    </message>
    <message>
      <source>is packed in more than 1,000 parts</source>
      <translation>被分成 1,000 多段压缩</translation>
    </message>
    <message>
      <source>it and the pages before it have an empty list.</source>
      <translation>此页及其前几页的列表都为空。</translation>
    </message>
    <message>
      <source>it does not begin with {{ or [</source>
      <translation>开头不是 {{ 或 [</translation>
    </message>
    <message>
      <source>it ended in an error: {reason}</source>
      <translation>出错：{reason}</translation>
    </message>
    <message>
      <source>it has no link to a next page.</source>
      <translation>没有下一页的链接。</translation>
    </message>
    <message>
      <source>it is still waiting.</source>
      <translation>仍在等待抓取。</translation>
    </message>
    <message>
      <source>it leads back to an earlier page, in a loop.</source>
      <translation>它又链接回之前的页面，形成循环。</translation>
    </message>
    <message>
      <source>it repeats the rows of page {repeats}.</source>
      <translation>与第 {repeats} 页的行重复。</translation>
    </message>
    <message>
      <source>it was read already, as a start page or by another link.</source>
      <translation>它已作为起始页或经其他链接读取过。</translation>
    </message>
    <message>
      <source>it was skipped: {reason}</source>
      <translation>已跳过：{reason}</translation>
    </message>
    <message>
      <source>its brackets nest deeper than the limit of {nesting}.</source>
      <translation>括号嵌套超过 {nesting} 层的上限。</translation>
    </message>
    <message>
      <source>its brackets nest too deeply</source>
      <translation>括号嵌套过深</translation>
    </message>
    <message>
      <source>its ending, such as pdf</source>
      <translation>扩展名，如 pdf</translation>
    </message>
    <message>
      <source>its list is empty.</source>
      <translation>列表为空。</translation>
    </message>
    <message>
      <source>joined links cannot be followed. Take "each" of them.</source>
      <translation>合并后的链接无法跟进。请改为逐个提取（"each"）。</translation>
    </message>
    <message>
      <source>keyword</source>
      <translation>关键词不符</translation>
    </message>
    <message>
      <source>known rows</source>
      <translation>已有的行</translation>
    </message>
    <message>
      <source>line {line} is not in the UTF-8 encoding. Save the file again as UTF-8.</source>
      <translation>第 {line} 行不是 UTF-8 编码。请以 UTF-8 重新保存文件。</translation>
    </message>
    <message>
      <source>line {number} is not “{shape}” yet, so it is not in the job.</source>
      <translation>第 {number} 行还不是“{shape}”的形式，因此未写入任务。</translation>
    </message>
    <message>
      <source>line {number} repeats a name. Keep one of the two lines.</source>
      <translation>第 {number} 行的名称重复。请只保留其中一行。</translation>
    </message>
    <message>
      <source>link trap</source>
      <translation>链接陷阱</translation>
    </message>
    <message>
      <source>links to {link}, but shows another address</source>
      <translation>链接到 {link}，显示的却是另一个网址</translation>
    </message>
    <message>
      <source>login needed</source>
      <translation>需要登录</translation>
    </message>
    <message>
      <source>logs in or out</source>
      <translation>登录或退出链接</translation>
    </message>
    <message>
      <source>looking up the host (DNS)</source>
      <translation>查找主机（DNS）</translation>
    </message>
    <message>
      <source>lower case</source>
      <translation>转为小写</translation>
    </message>
    <message>
      <source>made under earlier rules (see _error)</source>
      <translation>由旧规则生成（见 _error）</translation>
    </message>
    <message>
      <source>marked as not relevant; {words}</source>
      <translation>已标记为不相关；{words}</translation>
    </message>
    <message>
      <source>marked as relevant; {words}</source>
      <translation>已标记为相关；{words}</translation>
    </message>
    <message>
      <source>method, fields and headers</source>
      <translation>请求方法、字段和请求头</translation>
    </message>
    <message>
      <source>min</source>
      <translation>分钟</translation>
    </message>
    <message>
      <source>minute hour day month weekday</source>
      <translation>分 时 日 月 星期</translation>
    </message>
    <message>
      <source>minutes</source>
      <translation>分钟</translation>
    </message>
    <message>
      <source>more follows its end, at character {end}</source>
      <translation>结尾之后还有内容，位于第 {end} 个字符</translation>
    </message>
    <message>
      <source>must be a host and a port, such as "http://proxy.example:3128".</source>
      <translation>必须是主机和端口，例如“http://proxy.example:3128”。</translation>
    </message>
    <message>
      <source>must be a table of keys and values, not {value}.</source>
      <translation>必须是由键和值组成的表，而不是 {value}。</translation>
    </message>
    <message>
      <source>must be a table, such as {{ query = "books", page = 1 }}.</source>
      <translation>必须是表，例如 {{ query = "books", page = 1 }}。</translation>
    </message>
    <message>
      <source>must be a whole number above 0, or "rows", not {value}.</source>
      <translation>必须是大于 0 的整数或 "rows"，而不是 {value}。</translation>
    </message>
    <message>
      <source>must be text in quotes, a number, or a list of those.</source>
      <translation>必须是加引号的文本、数字或由它们组成的列表。</translation>
    </message>
    <message>
      <source>must be text in quotes, not {value}.</source>
      <translation>必须是加引号的文本，而不是 {value}。</translation>
    </message>
    <message>
      <source>must be true or false, without quotes, not {value}.</source>
      <translation>必须是不加引号的 true 或 false，而不是 {value}。</translation>
    </message>
    <message>
      <source>must be {kind} from {least:,} to {most:,}, not {value}.</source>
      <translation>必须是 {least:,} 到 {most:,} 之间的{kind}，而不是 {value}。</translation>
    </message>
    <message>
      <source>name=value</source>
      <translation>名称=值</translation>
    </message>
    <message>
      <source>nests its elements more than {limit:,} deep</source>
      <translation>的元素嵌套多于 {limit:,} 层</translation>
    </message>
    <message>
      <source>network fault</source>
      <translation>网络故障</translation>
    </message>
    <message>
      <source>never</source>
      <translation>从未运行</translation>
    </message>
    <message>
      <source>never##by itself</source>
      <translation>从不</translation>
    </message>
    <message>
      <source>new##a row</source>
      <translation>新增</translation>
    </message>
    <message>
      <source>next</source>
      <translation>下一页</translation>
    </message>
    <message>
      <source>no</source>
      <translation>否</translation>
    </message>
    <message>
      <source>no limit</source>
      <translation>不限</translation>
    </message>
    <message>
      <source>no link</source>
      <translation>没有链接</translation>
    </message>
    <message>
      <source>no row of {name} has a usable address. {fault}{way_out}</source>
      <translation>{name} 中没有一行含有可用的网址。{fault}{way_out}</translation>
    </message>
    <message>
      <source>no values</source>
      <translation>没有值</translation>
    </message>
    <message>
      <source>none</source>
      <translation>无</translation>
    </message>
    <message>
      <source>none of the topic's words</source>
      <translation>不含任何主题词</translation>
    </message>
    <message>
      <source>not JSON</source>
      <translation>不是 JSON</translation>
    </message>
    <message>
      <source>not a page</source>
      <translation>不是页面</translation>
    </message>
    <message>
      <source>not a web address</source>
      <translation>不是网址</translation>
    </message>
    <message>
      <source>not finished</source>
      <translation>尚未完成</translation>
    </message>
    <message>
      <source>of the address or the body</source>
      <translation>位于网址或请求体中</translation>
    </message>
    <message>
      <source>of the input, with nothing found</source>
      <translation>来自输入表格，但未找到内容</translation>
    </message>
    <message>
      <source>off the topic</source>
      <translation>与主题无关</translation>
    </message>
    <message>
      <source>on line {number}, type the new value in place of the whole of ‹secret …›.</source>
      <translation>请在第 {number} 行用新值替换整个 ‹secret …›。</translation>
    </message>
    <message>
      <source>on_url is for rules on the whole page, and this one is in "{parent}".</source>
      <translation>on_url 仅用于作用于整个页面的规则，而此规则位于“{parent}”之内。</translation>
    </message>
    <message>
      <source>only a css rule can take an attribute.</source>
      <translation>只有 css 规则可以提取属性。</translation>
    </message>
    <message>
      <source>other files have taken the name {wanted}</source>
      <translation>名称 {wanted} 已被其他文件占用</translation>
    </message>
    <message>
      <source>other site</source>
      <translation>其他网站</translation>
    </message>
    <message>
      <source>pages</source>
      <translation>个页面</translation>
    </message>
    <message>
      <source>param and step are for a rule with follow = "next".</source>
      <translation>param 和 step 仅用于 follow = "next" 的规则。</translation>
    </message>
    <message>
      <source>past a size limit</source>
      <translation>超出大小上限</translation>
    </message>
    <message>
      <source>paused</source>
      <translation>已暂停</translation>
    </message>
    <message>
      <source>perhaps incomplete</source>
      <translation>可能不完整</translation>
    </message>
    <message>
      <source>postgresql://user@host/database, or mysql://…</source>
      <translation>postgresql://user@host/database 或 mysql://…</translation>
    </message>
    <message>
      <source>private address</source>
      <translation>内网地址</translation>
    </message>
    <message>
      <source>reading the page</source>
      <translation>读取页面</translation>
    </message>
    <message>
      <source>receiving the body</source>
      <translation>接收响应内容</translation>
    </message>
    <message>
      <source>redirect not allowed</source>
      <translation>不允许的重定向</translation>
    </message>
    <message>
      <source>redirect##a state</source>
      <translation>重定向</translation>
    </message>
    <message>
      <source>redirected</source>
      <translation>已重定向</translation>
    </message>
    <message>
      <source>regex</source>
      <translation>正则表达式</translation>
    </message>
    <message>
      <source>repeated rows</source>
      <translation>行重复</translation>
    </message>
    <message>
      <source>replace takes a pattern and a text, such as {{ replace = ["kg", ""] }}.</source>
      <translation>replace 需要一个正则表达式和一段文本，例如 {{ replace = ["kg", ""] }}。</translation>
    </message>
    <message>
      <source>retry##a state</source>
      <translation>待重试</translation>
    </message>
    <message>
      <source>robots.txt unreadable</source>
      <translation>无法读取 robots.txt</translation>
    </message>
    <message>
      <source>rule failed</source>
      <translation>规则出错</translation>
    </message>
    <message>
      <source>running now</source>
      <translation>正在运行</translation>
    </message>
    <message>
      <source>running the page's scripts</source>
      <translation>运行页面脚本</translation>
    </message>
    <message>
      <source>runs</source>
      <translation>次运行</translation>
    </message>
    <message>
      <source>s</source>
      <translation>秒</translation>
    </message>
    <message>
      <source>save_as is for a rule with follow = "download".</source>
      <translation>save_as 仅用于 follow = "download" 的规则。</translation>
    </message>
    <message>
      <source>say how to find it, as in {name} = {{ css = {value} }}.</source>
      <translation>请写明查找方式，例如 {name} = {{ css = {value} }}。</translation>
    </message>
    <message>
      <source>secret of another site</source>
      <translation>其他网站的密钥</translation>
    </message>
    <message>
      <source>securing the connection (TLS)</source>
      <translation>建立安全连接（TLS）</translation>
    </message>
    <message>
      <source>select a page to see the words that decided it, or to correct it.</source>
      <translation>选择一个页面，即可查看判定依据词或纠正判定。</translation>
    </message>
    <message>
      <source>skipped##a state</source>
      <translation>已跳过</translation>
    </message>
    <message>
      <source>stalled</source>
      <translation>卡住</translation>
    </message>
    <message>
      <source>start address, fields and headers</source>
      <translation>起始网址、字段和请求头</translation>
    </message>
    <message>
      <source>such as {example}</source>
      <translation>例如 {example}</translation>
    </message>
    <message>
      <source>text##a hint</source>
      <translation>文本</translation>
    </message>
    <message>
      <source>the CSS selector is empty.</source>
      <translation>CSS 选择器为空。</translation>
    </message>
    <message>
      <source>the JSON path has no function {name}(). {hint}</source>
      <translation>JSON 路径中没有函数 {name}()。{hint}</translation>
    </message>
    <message>
      <source>the JSON path is empty.</source>
      <translation>JSON 路径为空。</translation>
    </message>
    <message>
      <source>the JSON path is wrong{place}.{advice}</source>
      <translation>JSON 路径有误{place}。{advice}</translation>
    </message>
    <message>
      <source>the detail page</source>
      <translation>详情页</translation>
    </message>
    <message>
      <source>the disk failed or is full. Mend that and run the job again: all that was saved is kept.</source>
      <translation>磁盘出错或已满。请解决后重新运行任务，已保存的内容都会保留。</translation>
    </message>
    <message>
      <source>the disk is full. Free some space and run the job again: all that was saved is kept.</source>
      <translation>磁盘已满。请腾出空间后重新运行任务，已保存的内容都会保留。</translation>
    </message>
    <message>
      <source>the example "{entry}" cannot be used. {error}</source>
      <translation>示例“{entry}”无法使用。{error}</translation>
    </message>
    <message>
      <source>the file cannot be read: {cause}.</source>
      <translation>无法读取文件：{cause}。</translation>
    </message>
    <message>
      <source>the file is larger than the limit of {limit} MB for a job.</source>
      <translation>文件超过任务文件 {limit} MB 的上限。</translation>
    </message>
    <message>
      <source>the file must stay inside the job's folder, so give a path from there, without “..”.</source>
      <translation>文件必须位于任务的文件夹内，请给出相对于该文件夹且不含“..”的路径。</translation>
    </message>
    <message>
      <source>the file's ending picks the format, and must be one of {names}.</source>
      <translation>格式由文件扩展名决定，扩展名必须是 {names} 之一。</translation>
    </message>
    <message>
      <source>the file’s own name</source>
      <translation>文件的原名</translation>
    </message>
    <message>
      <source>the function {name}() takes {count:,} values.</source>
      <translation>函数 {name}() 需要 {count:,} 个参数。</translation>
    </message>
    <message>
      <source>the job needs an address to start from, such as start = ["https://shop.example/"].</source>
      <translation>任务需要起始网址，例如 start = ["https://shop.example/"]。</translation>
    </message>
    <message>
      <source>the job starts from its [input], so it cannot have start addresses too.</source>
      <translation>任务从 [input] 开始，因此不能再有起始网址。</translation>
    </message>
    <message>
      <source>the page</source>
      <translation>整个页面</translation>
    </message>
    <message>
      <source>the pattern has an unclosed "{source}" at character {unclosed}.</source>
      <translation>正则表达式第 {unclosed} 个字符处的“{source}”未闭合。</translation>
    </message>
    <message>
      <source>the pattern is empty.</source>
      <translation>正则表达式为空。</translation>
    </message>
    <message>
      <source>the pattern is longer than the limit of {limit:,} characters.</source>
      <translation>表达式超过 {limit:,} 个字符的上限。</translation>
    </message>
    <message>
      <source>the pattern is wrong at character {position}: {message}.</source>
      <translation>正则表达式第 {position} 个字符处有误：{message}。</translation>
    </message>
    <message>
      <source>the pattern is wrong: {error}.</source>
      <translation>正则表达式有误：{error}。</translation>
    </message>
    <message>
      <source>the pattern's brackets nest deeper than the limit of {limit}.</source>
      <translation>正则表达式的括号嵌套超过 {limit} 层的上限。</translation>
    </message>
    <message>
      <source>the pattern's repeats come to more than the limit of {limit:,} steps.</source>
      <translation>正则表达式的重复次数合计超过 {limit:,} 步的上限。</translation>
    </message>
    <message>
      <source>the range {match} must count upwards, like [1-20] or [0-90:10].</source>
      <translation>范围 {match} 必须递增，例如 [1-20] 或 [0-90:10]。</translation>
    </message>
    <message>
      <source>the ranges make more than the limit of {limit:,} addresses.</source>
      <translation>这些范围生成的网址超出 {limit:,} 个的上限。</translation>
    </message>
    <message>
      <source>the replacement uses {match}, but the pattern has no such group.</source>
      <translation>替换文本用到了 {match}，但正则表达式中没有这个分组。</translation>
    </message>
    <message>
      <source>the request was aborted</source>
      <translation>请求已中止</translation>
    </message>
    <message>
      <source>the rule "{rule}" makes a column "{column}" too. Rename one.</source>
      <translation>规则“{rule}”也会生成“{column}”列。请重命名其中一个。</translation>
    </message>
    <message>
      <source>the rule is inside itself.</source>
      <translation>规则位于其自身之内。</translation>
    </message>
    <message>
      <source>the rules make more than the limit of {limit} columns.</source>
      <translation>规则生成的列超过 {limit} 列的上限。</translation>
    </message>
    <message>
      <source>the run reached its limit before this page.</source>
      <translation>运行在此页之前已达到上限。</translation>
    </message>
    <message>
      <source>the same as an earlier row</source>
      <translation>与之前的行相同</translation>
    </message>
    <message>
      <source>the selector has more than the limit of {limit} brackets.</source>
      <translation>选择器的括号超过 {limit} 个的上限。</translation>
    </message>
    <message>
      <source>the sites that a job spells out</source>
      <translation>任务中明确写出的网站</translation>
    </message>
    <message>
      <source>the store cannot be opened. Check that it and its folder may be written to.</source>
      <translation>无法打开存储文件。请检查该文件及其文件夹是否可写。</translation>
    </message>
    <message>
      <source>the store could not be used: {error}.</source>
      <translation>无法使用存储文件：{error}。</translation>
    </message>
    <message>
      <source>the store is damaged, or no SQLite file. Put back a copy, or move it away to start afresh.</source>
      <translation>存储文件已损坏，或不是 SQLite 文件。请恢复备份，或将其移走后重新开始。</translation>
    </message>
    <message>
      <source>the store is in use, and on a network drive it cannot be read and written at once. Try again later, or move the job's folder to this computer.</source>
      <translation>存储文件正在使用中，而在网络驱动器上无法同时读写。请稍后重试，或将任务所在的文件夹移到本机。</translation>
    </message>
    <message>
      <source>the store is read-only.</source>
      <translation>存储文件是只读的。</translation>
    </message>
    <message>
      <source>the table "{table}" of {url}</source>
      <translation>{url} 的表“{table}”</translation>
    </message>
    <message>
      <source>the text; or href, src, …</source>
      <translation>文本，或 href、src 等</translation>
    </message>
    <message>
      <source>the {auto} is text, and not a link to follow. Find the link with css or regex.</source>
      <translation>{auto} 是文本，不是可跟进的链接。请用 css 或 regex 查找链接。</translation>
    </message>
    <message>
      <source>there are more than the limit of {limit} rules.</source>
      <translation>规则数量超过 {limit} 条的上限。</translation>
    </message>
    <message>
      <source>there is no column "{name}". {hint}</source>
      <translation>没有“{name}”列。{hint}</translation>
    </message>
    <message>
      <source>there is no field {{{field}}}. {hint}</source>
      <translation>没有字段 {{{field}}}。{hint}</translation>
    </message>
    <message>
      <source>there is no rule "{parent}". {hint}</source>
      <translation>没有规则“{parent}”。{hint}</translation>
    </message>
    <message>
      <source>there is no such key. {hint}</source>
      <translation>没有这个配置项。{hint}</translation>
    </message>
    <message>
      <source>there is only one {auto} to take. For several, put this rule in one that takes each item.</source>
      <translation>可提取的 {auto} 只有一个。如需多个，请把此规则放入逐项提取的规则之内。</translation>
    </message>
    <message>
      <source>this header is worked out for each request. Remove it.</source>
      <translation>此请求头会为每个请求自动生成。请将其删除。</translation>
    </message>
    <message>
      <source>this is a job's store. The job itself is {name}.</source>
      <translation>这是任务的存储文件。任务文件是 {name}。</translation>
    </message>
    <message>
      <source>this is for secrets, such as {{ secret = "shop" }}. Put others into the address.</source>
      <translation>此处仅用于密钥，例如 {{ secret = "shop" }}。其他参数请写入网址。</translation>
    </message>
    <message>
      <source>this is not a CSS selector.{advice}</source>
      <translation>这不是 CSS 选择器。{advice}</translation>
    </message>
    <message>
      <source>this is not valid JSON: {error}.</source>
      <translation>不是有效的 JSON：{error}。</translation>
    </message>
    <message>
      <source>this is not valid TOML: its brackets nest too deeply.</source>
      <translation>不是有效的 TOML：括号嵌套过深。</translation>
    </message>
    <message>
      <source>this is not valid TOML: {error}.{advice}</source>
      <translation>不是有效的 TOML：{error}。{advice}</translation>
    </message>
    <message>
      <source>this job has no login to forget.</source>
      <translation>此任务没有可清除的登录信息。</translation>
    </message>
    <message>
      <source>this job has no schedule. Give it every_minutes or cron, or use Job &gt; Schedule in the window.</source>
      <translation>此任务没有定时。请设置 every_minutes 或 cron，或在窗口中使用“任务 ▸ 定时”。</translation>
    </message>
    <message>
      <source>this job is in format {version}, from a newer SpiderGUI. Please upgrade.</source>
      <translation>此任务的格式版本为 {version}，来自更新的 SpiderGUI。请升级。</translation>
    </message>
    <message>
      <source>this key belongs at the top of the file, before any [heading].</source>
      <translation>此配置项应放在文件开头、所有 [标题] 之前。</translation>
    </message>
    <message>
      <source>this key belongs under [{home}].</source>
      <translation>此配置项应放在 [{home}] 下。</translation>
    </message>
    <message>
      <source>this must end in the name of a file.</source>
      <translation>必须以文件名结尾。</translation>
    </message>
    <message>
      <source>this name cannot be changed here. Use Job ▸ Edit as Text.</source>
      <translation>无法在此处修改该名称。请使用“任务 ▸ 以文本编辑”。</translation>
    </message>
    <message>
      <source>this names no column, so every row would get the same page. Write it like {example}</source>
      <translation>这里没有引用任何列，每一行都会得到同一个页面。请写成 {example} 的形式</translation>
    </message>
    <message>
      <source>this needs browser = true, which runs the pages' scripts.</source>
      <translation>此项需要 browser = true，即运行页面脚本。</translation>
    </message>
    <message>
      <source>this {error}.</source>
      <translation>此项{error}。</translation>
    </message>
    <message>
      <source>times</source>
      <translation>次</translation>
    </message>
    <message>
      <source>today</source>
      <translation>今天</translation>
    </message>
    <message>
      <source>tomorrow</source>
      <translation>明天</translation>
    </message>
    <message>
      <source>too deep</source>
      <translation>层级过深</translation>
    </message>
    <message>
      <source>two rows have the same value in a unique index that was added to the table</source>
      <translation>有两行在该表后来添加的唯一索引中取值相同</translation>
    </message>
    <message>
      <source>unchanged##a row</source>
      <translation>无变化</translation>
    </message>
    <message>
      <source>unpacks to more than the limit of {bomb_ratio} times its size. Save its rows as .csv.</source>
      <translation>解压后超过原大小 {bomb_ratio} 倍的上限。请将其中的行另存为 .csv。</translation>
    </message>
    <message>
      <source>unpacks to more than the limit of {limit} MB. Split it.</source>
      <translation>解压后超过 {limit} MB 的上限。请拆分文件。</translation>
    </message>
    <message>
      <source>waiting for its turn</source>
      <translation>排队等待</translation>
    </message>
    <message>
      <source>waiting for the headers</source>
      <translation>等待响应头</translation>
    </message>
    <message>
      <source>waiting for the headers##a long step</source>
      <translation>建立安全连接（TLS）</translation>
    </message>
    <message>
      <source>waiting for the network to come back</source>
      <translation>正在等待网络恢复</translation>
    </message>
    <message>
      <source>waiting##a state</source>
      <translation>等待中</translation>
    </message>
    <message>
      <source>was not found in {parent}.</source>
      <translation>不在 {parent} 中。</translation>
    </message>
    <message>
      <source>what follows # is never sent to the site, so a field cannot stand there.</source>
      <translation># 之后的内容不会发送给网站，因此字段不能放在那里。</translation>
    </message>
    <message>
      <source>with</source>
      <translation>替换为</translation>
    </message>
    <message>
      <source>without {missing} (see _error)</source>
      <translation>缺少{missing}（见 _error）</translation>
    </message>
    <message>
      <source>would lead to another folder of the site</source>
      <translation>会指向网站的其他目录</translation>
    </message>
    <message>
      <source>writing the file</source>
      <translation>写入文件</translation>
    </message>
    <message>
      <source>wrong page sent</source>
      <translation>返回了错误的页面</translation>
    </message>
    <message>
      <source>yes</source>
      <translation>是</translation>
    </message>
    <message>
      <source>yesterday</source>
      <translation>昨天</translation>
    </message>
    <message>
      <source>{complaint} If its text looks wrong, name another encoding in Settings.</source>
      <translation>{complaint}如果出现乱码，请在“设置”中指定其他编码。</translation>
    </message>
    <message>
      <source>{count:,} addresses have a #/route, which only counts with “Run the pages’ scripts” (browser = true).</source>
      <translation>{count:,} 个网址带有 #/ 路由，只有启用“运行页面脚本”（browser = true）时路由才有效。</translation>
    </message>
    <message>
      <source>{count:,} alarms</source>
      <translation>{count:,} 条警报</translation>
    </message>
    <message>
      <source>{count:,} bad</source>
      <translation>{count:,} 行无效</translation>
    </message>
    <message>
      <source>{count:,} blank</source>
      <translation>{count:,} 行为空</translation>
    </message>
    <message>
      <source>{count:,} cells show one address and link to another. The ones that they show are fetched.</source>
      <translation>{count:,} 个单元格显示的网址与其链接不同。将抓取显示的网址。</translation>
    </message>
    <message>
      <source>{count:,} entries have no link, and were left out.</source>
      <translation>{count:,} 个条目没有链接，已略过。</translation>
    </message>
    <message>
      <source>{count:,} errors</source>
      <translation>错误 {count:,}</translation>
    </message>
    <message>
      <source>{count:,} fields</source>
      <translation>{count:,} 个字段</translation>
    </message>
    <message>
      <source>{count:,} list pages were skipped.</source>
      <translation>{count:,} 个列表页被跳过。</translation>
    </message>
    <message>
      <source>{count:,} pagers stopped for: {pager_stops}</source>
      <translation>{count:,} 处翻页停止，原因：{pager_stops}</translation>
    </message>
    <message>
      <source>{count:,} pages are beyond the depth limit.</source>
      <translation>{count:,} 个页面超出深度上限。</translation>
    </message>
    <message>
      <source>{count:,} pages failed.</source>
      <translation>{count:,} 个页面失败。</translation>
    </message>
    <message>
      <source>{count:,} pages may be incomplete.</source>
      <translation>{count:,} 个页面可能不完整。</translation>
    </message>
    <message>
      <source>{count:,} pages, {size:,.1f} MB</source>
      <translation>{count:,} 个页面，{size:,.1f} MB</translation>
    </message>
    <message>
      <source>{count:,} repeated</source>
      <translation>{count:,} 行重复</translation>
    </message>
    <message>
      <source>{count:,} rows</source>
      <translation>{count:,} 行</translation>
    </message>
    <message>
      <source>{count:,} rows could not be rebuilt.</source>
      <translation>{count:,} 行无法重建。</translation>
    </message>
    <message>
      <source>{count:,} rows found</source>
      <translation>找到 {count:,} 行</translation>
    </message>
    <message>
      <source>{count:,} rows had no stored page, and only a new run can bring them up to date.</source>
      <translation>{count:,} 行没有已保存的页面，只能通过重新运行来更新。</translation>
    </message>
    <message>
      <source>{count:,} rows of {file} have characters that could not be read, starting with row {first:,}.</source>
      <translation>{file} 中有 {count:,} 行含有无法识别的字符，首次出现在第 {first:,} 行。</translation>
    </message>
    <message>
      <source>{count:,} rows that this run lacks were left in the table, because the run may be incomplete.</source>
      <translation>本次运行可能不完整，因此表中保留了它所没有的 {count:,} 行。</translation>
    </message>
    <message>
      <source>{count:,} rows: {columns}</source>
      <translation>{count:,} 行：{columns}</translation>
    </message>
    <message>
      <source>{count:,} rows: {parts}.</source>
      <translation>共 {count:,} 行：{parts}。</translation>
    </message>
    <message>
      <source>{count:,} scheduled jobs</source>
      <translation>{count:,} 个定时任务</translation>
    </message>
    <message>
      <source>{count:,} stalled workers replaced</source>
      <translation>已替换 {count:,} 个卡住的工作线程</translation>
    </message>
    <message>
      <source>{count:,} to fetch</source>
      <translation>{count:,} 行待抓取</translation>
    </message>
    <message>
      <source>{count:,} workers replaced</source>
      <translation>已替换 {count:,} 个工作线程</translation>
    </message>
    <message>
      <source>{count:,} {cause}</source>
      <translation>{cause}：{count:,} 个</translation>
    </message>
    <message>
      <source>{count:,} {what}##rows</source>
      <translation>{count:,} 行{what}</translation>
    </message>
    <message>
      <source>{done:,} done</source>
      <translation>已完成 {done:,}</translation>
    </message>
    <message>
      <source>{done:,} done##pages</source>
      <translation>已完成 {done:,} 个</translation>
    </message>
    <message>
      <source>{error:,} failed</source>
      <translation>失败 {error:,} 个</translation>
    </message>
    <message>
      <source>{errors:,} failed</source>
      <translation>失败 {errors:,}</translation>
    </message>
    <message>
      <source>{error} Set up or unlock one, and enter the secret again, or set {variables}.</source>
      <translation>{error}请设置或解锁密钥环后重新输入密钥，或设置 {variables}。</translation>
    </message>
    <message>
      <source>{error} So the job has only the names of its secrets. Set up or unlock one, and paste again, or set {variables}.</source>
      <translation>{error}因此任务中只有密钥的名称。请设置或解锁密钥环后重新粘贴，或设置 {variables}。</translation>
    </message>
    <message>
      <source>{file} has a column "{taken}" too. Give this one another name.</source>
      <translation>{file} 中也有“{taken}”列。请为此列另取名称。</translation>
    </message>
    <message>
      <source>{file} has no column of addresses.</source>
      <translation>{file} 中没有网址列。</translation>
    </message>
    <message>
      <source>{file} has no column {field}. {hint}{advice}</source>
      <translation>{file} 中没有列 {field}。{hint}{advice}</translation>
    </message>
    <message>
      <source>{file} has one heading, but rows with a "{mark}" in them. {advice}</source>
      <translation>{file} 只有一个表头，但有些行中含有“{mark}”。{advice}</translation>
    </message>
    <message>
      <source>{file} has several columns of addresses.</source>
      <translation>{file} 中有多个网址列。</translation>
    </message>
    <message>
      <source>{file} has {field} in row {number}, but the rows above it look like data, starting with {first}. If they are a title, put an empty row under them. If not, name a heading of the first row, or write {{column_1}} for a first column without one.</source>
      <translation>{file} 的第 {number} 行有 {field}，但它上方的行像是数据，第一行是 {first}。如果这些行是标题，请在其下方插入一个空行；否则请使用第一行中的表头，第一列没有表头时可写 {{column_1}}。</translation>
    </message>
    <message>
      <source>{file} is the job itself. Export into a file of another name.</source>
      <translation>{file} 是任务文件本身。请导出到其他名称的文件。</translation>
    </message>
    <message>
      <source>{file} is the job's input. Export into a file of another name.</source>
      <translation>{file} 是任务的输入表格。请导出到其他名称的文件。</translation>
    </message>
    <message>
      <source>{file} is the job's own store. Export into a file of another name.</source>
      <translation>{file} 是任务自己的存储文件。请换一个文件名导出。</translation>
    </message>
    <message>
      <source>{file} is the store of a job. Export into a file of another name.</source>
      <translation>{file} 是某个任务的存储文件。请换一个文件名导出。</translation>
    </message>
    <message>
      <source>{file} was not replaced: it has rows, and this run found none for it.</source>
      <translation>{file} 未被替换：文件中已有数据行，而本次运行没有找到可写入的行。</translation>
    </message>
    <message>
      <source>{file} was not replaced: this run found {count:,} rows for it, and the file has far more.</source>
      <translation>{file} 未被替换：本次运行只找到 {count:,} 行可写入，远少于文件中已有的行。</translation>
    </message>
    <message>
      <source>{file}: there is no folder {parent}.</source>
      <translation>{file}：文件夹 {parent} 不存在。</translation>
    </message>
    <message>
      <source>{file}: {cause}.</source>
      <translation>{file}：{cause}。</translation>
    </message>
    <message>
      <source>{filled:,} of {total:,} rows</source>
      <translation>{filled:,}/{total:,} 行</translation>
    </message>
    <message>
      <source>{garbled:,} with characters that could not be decoded (�)</source>
      <translation>{garbled:,} 个含有无法解码的字符（�）</translation>
    </message>
    <message>
      <source>{headline} ({time})</source>
      <translation>{headline}（用时 {time}）</translation>
    </message>
    <message>
      <source>{hostname} is a private address, and the link to it came from a public site.</source>
      <translation>{hostname} 是内网地址，而指向它的链接来自公网网站。</translation>
    </message>
    <message>
      <source>{host} is not a valid host name.</source>
      <translation>{host} 不是有效的主机名。</translation>
    </message>
    <message>
      <source>{host} is outside the scope: it is not a start page's site.</source>
      <translation>{host} 不在抓取范围内：它不是起始页所在的网站。</translation>
    </message>
    <message>
      <source>{hours:.1f} h</source>
      <translation>{hours:.1f} 小时</translation>
    </message>
    <message>
      <source>{label} ({language})</source>
      <translation>{label}（{language}）</translation>
    </message>
    <message>
      <source>{label} is no encoding of the web. {hint}</source>
      <translation>{label} 不是网页编码。{hint}</translation>
    </message>
    <message>
      <source>{layout} is neither an order like "DMY" nor a format with a year like "%d.%m.%Y".</source>
      <translation>{layout} 既不是 "DMY" 这样的顺序，也不是 "%d.%m.%Y" 这样含年份的格式。</translation>
    </message>
    <message>
      <source>{line} is no cron line. {advice}</source>
      <translation>{line} 不是 cron 表达式。{advice}</translation>
    </message>
    <message>
      <source>{line} is no cron line: {lower}. {advice}</source>
      <translation>{line} 不是 cron 表达式：{lower}。{advice}</translation>
    </message>
    <message>
      <source>{line} names a day that never comes.</source>
      <translation>{line} 指定的日期不存在。</translation>
    </message>
    <message>
      <source>{made} is a link that leads out of the job's folder</source>
      <translation>{made} 是指向任务文件夹之外的链接</translation>
    </message>
    <message>
      <source>{minutes:.0f} min</source>
      <translation>{minutes:.0f} 分钟</translation>
    </message>
    <message>
      <source>{name} exists already.</source>
      <translation>{name} 已存在。</translation>
    </message>
    <message>
      <source>{name} goes into the system’s keyring, and not into the job. Give it whole, with any “Bearer”.</source>
      <translation>{name} 将存入系统密钥环，不会写入任务。请输入完整的值（如有“Bearer”也要包含）。</translation>
    </message>
    <message>
      <source>{name} has all its headings in one column. {cause}; save it as .csv, with plain commas.</source>
      <translation>{name} 的所有表头都在同一列中。{cause}；请另存为以半角逗号分隔的 .csv。</translation>
    </message>
    <message>
      <source>{name} has headings, but no rows under them.</source>
      <translation>{name} 有表头，但表头下没有数据行。</translation>
    </message>
    <message>
      <source>{name} has such rows on several sheets. Choose from: {names}.</source>
      <translation>{name} 的多个工作表中都有这样的行。可选：{names}。</translation>
    </message>
    <message>
      <source>{name} is kept.</source>
      <translation>{name} 已保存。</translation>
    </message>
    <message>
      <source>{name} is missing on this computer.</source>
      <translation>本机上没有 {name}。</translation>
    </message>
    <message>
      <source>{name} is no .html, .txt or .md file. Save it as one, or move it away.</source>
      <translation>{name} 不是 .html、.txt 或 .md 文件。请另存为其中一种格式，或将其移走。</translation>
    </message>
    <message>
      <source>{name} is only for {origin}.</source>
      <translation>{name} 仅用于 {origin}。</translation>
    </message>
    <message>
      <source>{name} {error}.</source>
      <translation>{name} {error}。</translation>
    </message>
    <message>
      <source>{name}: filled in {filled:,} of {total:,}</source>
      <translation>{name}：{total:,} 行中 {filled:,} 行有值</translation>
    </message>
    <message>
      <source>{name}: no rule was found that takes just "{value}".</source>
      <translation>{name}：未找到只提取“{value}”的规则。</translation>
    </message>
    <message>
      <source>{name}: the page does not have "{value}".</source>
      <translation>{name}：页面上没有“{value}”。</translation>
    </message>
    <message>
      <source>{new} has another {file} already. Save the job in another folder.</source>
      <translation>{new} 中已有另一个 {file}。请将任务保存到其他文件夹。</translation>
    </message>
    <message>
      <source>{not_cleaned:,} could not be cleaned, and stay as they were</source>
      <translation>{not_cleaned:,} 行无法清洗，保持原样</translation>
    </message>
    <message>
      <source>{page_fault} This is its outline.</source>
      <translation>{page_fault}以下是它的大纲。</translation>
    </message>
    <message>
      <source>{pages_per_second:,.1f} pages/s</source>
      <translation>{pages_per_second:,.1f} 页/秒</translation>
    </message>
    <message>
      <source>{parent} is a link that leads out of the job's folder.</source>
      <translation>{parent} 是指向任务文件夹之外的链接。</translation>
    </message>
    <message>
      <source>{path} could not be written: {cause}. Nothing was changed.{advice}</source>
      <translation>无法写入 {path}：{cause}。未做任何更改。{advice}</translation>
    </message>
    <message>
      <source>{path}: the file cannot be read: {cause}.</source>
      <translation>{path}：无法读取文件：{cause}。</translation>
    </message>
    <message>
      <source>{path}: this database is not SpiderGUI's. Move it away, or rename the job.</source>
      <translation>{path}：此数据库不属于 SpiderGUI。请将其移走，或重命名任务。</translation>
    </message>
    <message>
      <source>{path}: this is a web archive. Save the page again as “HTML only”.</source>
      <translation>{path}：这是网页存档。请将页面重新保存为“仅 HTML”。</translation>
    </message>
    <message>
      <source>{path}: this store is in format {version}, from a newer SpiderGUI. Please upgrade.</source>
      <translation>{path}：此存储文件的格式版本为 {version}，来自更新的 SpiderGUI。请升级。</translation>
    </message>
    <message>
      <source>{peer} cannot be reached from this network.</source>
      <translation>当前网络无法访问 {peer}。</translation>
    </message>
    <message>
      <source>{peer} closed the connection without a reply.</source>
      <translation>{peer} 未响应就关闭了连接。</translation>
    </message>
    <message>
      <source>{peer} could not be reached ({detail}).</source>
      <translation>无法访问 {peer}（{detail}）。</translation>
    </message>
    <message>
      <source>{peer} did not answer in time.</source>
      <translation>{peer} 响应超时。</translation>
    </message>
    <message>
      <source>{peer} made no secure connection. It may speak only http:// ({detail}).</source>
      <translation>无法与 {peer} 建立安全连接，它可能只支持 http://（{detail}）。</translation>
    </message>
    <message>
      <source>{peer} refused the connection.</source>
      <translation>{peer} 拒绝了连接。</translation>
    </message>
    <message>
      <source>{peer} sent a reply that is not HTTP ({detail}).</source>
      <translation>{peer} 的响应不是 HTTP（{detail}）。</translation>
    </message>
    <message>
      <source>{peer} was not found (DNS). Check its spelling and the network.</source>
      <translation>找不到 {peer}（DNS）。请检查拼写和网络。</translation>
    </message>
    <message>
      <source>{reason} It says: “{words}”</source>
      <translation>{reason}页面内容：“{words}”</translation>
    </message>
    <message>
      <source>{relevant:,} on the topic</source>
      <translation>切合主题 {relevant:,} 个</translation>
    </message>
    <message>
      <source>{result}: {count:,} rows, {new:,} new, {changed:,} changed.{failed}</source>
      <translation>{result}：{count:,} 行，新增 {new:,} 行，有变化 {changed:,} 行。{failed}</translation>
    </message>
    <message>
      <source>{rows:,} kept</source>
      <translation>保留 {rows:,} 行</translation>
    </message>
    <message>
      <source>{rows} in {where}</source>
      <translation>{where} 中的 {rows}</translation>
    </message>
    <message>
      <source>{rows}: all of run {run}</source>
      <translation>{rows}：第 {run} 次运行的全部数据</translation>
    </message>
    <message>
      <source>{rows}: every record seen up to run {run}, with its latest values</source>
      <translation>{rows}：截至第 {run} 次运行的全部记录，取最新值</translation>
    </message>
    <message>
      <source>{rows}: those that are new or changed in run {run}</source>
      <translation>{rows}：第 {run} 次运行中新增或有变化的行</translation>
    </message>
    <message>
      <source>{rows}: {columns}</source>
      <translation>{rows}：{columns}</translation>
    </message>
    <message>
      <source>{rule}: {count:,} values</source>
      <translation>{rule}：{count:,} 个值</translation>
    </message>
    <message>
      <source>{run:,} still waiting</source>
      <translation>待抓取 {run:,} 个</translation>
    </message>
    <message>
      <source>{run:,} waiting</source>
      <translation>等待中 {run:,}</translation>
    </message>
    <message>
      <source>{schedule}.
Next: {coming}</source>
      <translation>{schedule}。
下次：{coming}</translation>
    </message>
    <message>
      <source>{search_help} {field} stands for each row’s keyword.</source>
      <translation>{search_help}{field} 代表每一行的关键词。</translation>
    </message>
    <message>
      <source>{seconds:.1f} s</source>
      <translation>{seconds:.1f} 秒</translation>
    </message>
    <message>
      <source>{seconds:g} s</source>
      <translation>{seconds:g} 秒</translation>
    </message>
    <message>
      <source>{share:.0%} relevant</source>
      <translation>相关 {share:.0%}</translation>
    </message>
    <message>
      <source>{skipped:,} skipped</source>
      <translation>已跳过 {skipped:,} 个</translation>
    </message>
    <message>
      <source>{store}: the job's folder cannot be written to: {cause}.</source>
      <translation>{store}：无法写入任务的文件夹：{cause}。</translation>
    </message>
    <message>
      <source>{store}: this job is already running, in another window or terminal.</source>
      <translation>{store}：此任务已在另一个窗口或终端中运行。</translation>
    </message>
    <message>
      <source>{target} could not be written: {cause}. Nothing was changed.</source>
      <translation>无法写入 {target}：{cause}。未做任何更改。</translation>
    </message>
    <message>
      <source>{target}: the file's ending picks the format, and must be one of {names}. A database is given by its URL, such as sqlite:///rows.db.</source>
      <translation>{target}：格式由文件扩展名决定，扩展名必须是 {names} 之一。数据库请用 URL 指定，例如 sqlite:///rows.db。</translation>
    </message>
    <message>
      <source>{target}: there is no folder {parent}.</source>
      <translation>{target}：文件夹 {parent} 不存在。</translation>
    </message>
    <message>
      <source>{target}: this is a folder.</source>
      <translation>{target}：这是一个文件夹。</translation>
    </message>
    <message>
      <source>{text} The rule "{rule}" probably broke.</source>
      <translation>{text}规则“{rule}”可能已失效。</translation>
    </message>
    <message>
      <source>{text} The site may have changed, and a rule probably broke.</source>
      <translation>{text}网站可能已改版，某条规则可能已失效。</translation>
    </message>
    <message>
      <source>{total:,} empty</source>
      <translation>{total:,} 行为空</translation>
    </message>
    <message>
      <source>{unknown} is not a done page of the latest run.</source>
      <translation>{unknown} 不是最近一次运行中已完成的页面。</translation>
    </message>
    <message>
      <source>{url} failed: {reason}</source>
      <translation>{url} 失败：{reason}</translation>
    </message>
    <message>
      <source>{url} has a table "{table}" that SpiderGUI did not make, so it is left alone. Give another name for the table.</source>
      <translation>{url} 中的表“{table}”不是 SpiderGUI 创建的，因此未改动。请换一个表名。</translation>
    </message>
    <message>
      <source>{url} has moved to {other_url}, and a POST does not follow. Start from there.</source>
      <translation>{url} 已迁移到 {other_url}，而 POST 请求不会跟随。请从新网址开始。</translation>
    </message>
    <message>
      <source>{url} is no longer stored.</source>
      <translation>{url} 已不再保存。</translation>
    </message>
    <message>
      <source>{url} lists {count:,} pages.</source>
      <translation>{url} 列出了 {count:,} 个页面。</translation>
    </message>
    <message>
      <source>{url} lists {count:,} sitemaps.</source>
      <translation>{url} 列出了 {count:,} 个站点地图。</translation>
    </message>
    <message>
      <source>{url} needs the driver {module}, which is not installed. Install SpiderGUI with it, from its folder: pip install ".[{extra}]"</source>
      <translation>{url} 需要驱动 {module}，但尚未安装。请在 SpiderGUI 的文件夹中连同驱动一起安装：pip install ".[{extra}]"</translation>
    </message>
    <message>
      <source>{url}, as fetched on {fetched}.{no_match}</source>
      <translation>{url}，抓取于 {fetched}。{no_match}</translation>
    </message>
    <message>
      <source>{value} is not a choice here. {hint}</source>
      <translation>此处不能选 {value}。{hint}</translation>
    </message>
    <message>
      <source>{what}, by the rule "{rule}".</source>
      <translation>{what}，来自规则“{rule}”。</translation>
    </message>
    <message>
      <source>{{Website}} for a column of addresses, or https://shop.example/?q={{Name}} for one of keywords.</source>
      <translation>网址列写作 {{Website}}，关键词列写作 https://shop.example/?q={{Name}}。</translation>
    </message>
    <message>
      <source>“Copy as cURL (cmd)” has turned characters such as é or 书 into spaces. Copy the request again with “Copy as cURL (bash)”, which works here on Windows too.</source>
      <translation>“Copy as cURL (cmd)”已把 é、书 这样的字符变成了空格。请改用“Copy as cURL (bash)”重新复制请求，在 Windows 上同样可以粘贴到这里。</translation>
    </message>
    <message>
      <source>“Name: value” on each line. Only User-Agent and the Accept headers go beyond the start pages’ sites.</source>
      <translation>每行一个“名称: 值”。只有 User-Agent 和 Accept 类请求头会发往其他网站。</translation>
    </message>
    <message>
      <source>“Run the pages’ scripts” has been switched since the latest run began. Start a new run.</source>
      <translation>最近一次运行开始后，“运行页面脚本”已被切换。请开始新的运行。</translation>
    </message>
    <message>
      <source>“name=value” on each line.</source>
      <translation>每行一个“名称=值”。</translation>
    </message>
  </context>
</TS>
