"""From files to selected documents and their tagged words."""
