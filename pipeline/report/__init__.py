"""Pages: what they show, and the templates that both `report.html` and `winnow serve` use."""
