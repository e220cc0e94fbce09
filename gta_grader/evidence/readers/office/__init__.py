"""Word, Excel and PowerPoint files, read from their XML. LibreOffice draws them and converts the older formats."""
