"""What users bring: formulas, tables, models and programs."""
