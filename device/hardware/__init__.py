"""Drivers: camera, pins and clock."""
