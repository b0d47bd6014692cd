"""report.html: the page around the analyses' sections, in one offline file."""
