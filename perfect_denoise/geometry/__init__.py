"""Where the sheet lies, and how large its writing is."""
