"""From files to selected documents."""
