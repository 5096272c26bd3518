"""The marking desk: a local web page on which people mark, override and settle."""
