"""Frame to palm to ROI to vein map to template to match. Pure: no files, clocks or pins."""
