"""report.html: a study's results in one offline file."""
