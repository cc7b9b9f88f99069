"""Every option, declared once. The methods take them as keywords, and the commands as flags."""
