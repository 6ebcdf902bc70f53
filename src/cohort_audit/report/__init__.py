"""Tables to figures, a page and a terminal summary. Nothing is computed here."""
