"""From a cURL command to a job's request. The command is only read, and never run."""
