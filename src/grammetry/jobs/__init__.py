"""What each workflow rule runs: files in, files out, and the library in between."""
