"""What people read and take away: sentences, tables, figures, the report and files."""
