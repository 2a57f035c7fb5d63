"""From the accepted table and a redesigned site's pages to new selectors, with evidence."""
