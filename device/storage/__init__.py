"""People, palms, schedules, models and the audit log. Imports neither numpy nor OpenCV."""
