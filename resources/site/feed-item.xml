    <item><title>Just in: $title</title><link>/news/$code.html</link></item>
