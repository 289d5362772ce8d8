"""Users' files: finding, reading and writing them."""

from evenblur.files.finding import expand, find_pictures, is_picture_name
from evenblur.files.reading import open_path, read_frame, read_still
from evenblur.files.writing import (
    check_folder,
    check_outputs,
    csv_cell,
    whole_file,
    write_csv,
    write_whole,
)

__all__ = [
    "check_folder",
    "check_outputs",
    "csv_cell",
    "expand",
    "find_pictures",
    "is_picture_name",
    "open_path",
    "read_frame",
    "read_still",
    "whole_file",
    "write_csv",
    "write_whole",
]
