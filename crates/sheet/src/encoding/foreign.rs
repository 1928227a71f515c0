//! The formats that robots record in and that are not read, each with the way forward.

use crate::Problem;

const BAGS: &str =
    "turn it into a log with `python3 -m tutela.bags`, from the Python package's extra `bags`";
const SAVE: &str = "save the sheet as \"CSV UTF-8\"";
const UNPACK: &str = "unpack it first";

/// How such a file starts, what it is, and what to do.
const FORMATS: [(&[u8], &str, &str); 18] = [
    (b"PAR1\x15", "a Parquet file", "convert it with `pandas.read_parquet(…).to_csv(…)`"),
    (b"ARROW1\0", "an Arrow or Feather file", "convert it with `pandas.read_feather(…).to_csv(…)`"),
    (
        b"PK\x03\x04",
        "a workbook or another ZIP archive",
        "save the sheet as \"CSV UTF-8\", or unpack the archive",
    ),
    (b"\xd0\xcf\x11\xe0", "an Excel 97 workbook", SAVE),
    (b"#ROSBAG V", "a ROS 1 bag", BAGS),
    (b"\x89MCAP", "an MCAP file", BAGS),
    (b"rosbag2_bagfile_information", "the metadata of a ROS 2 bag", BAGS),
    (
        b"SQLite format 3\0",
        "a SQLite database, such as a ROS 2 bag",
        "turn a bag into a log with `python3 -m tutela.bags`, or export a table with `sqlite3 -header -csv`",
    ),
    (b"\x93NUMPY", "a NumPy array", "write it with `numpy.savetxt`"),
    (
        b"\x89HDF",
        "an HDF5 file",
        "write its table as CSV, for example with h5py and `numpy.savetxt`",
    ),
    (b"MATLAB 5.0 MAT", "a MATLAB file", "write its table with `writetable`"),
    (b"MATLAB 7.3 MAT", "a MATLAB file", "write its table with `writetable`"),
    (b"ULog\x01\x12\x35", "a PX4 ULog", "convert it with pyulog's `ulog2csv`"),
    (b"\x80\x04\x95", "a Python pickle", "write its table as CSV from Python"),
    (b"\x80\x05\x95", "a Python pickle", "write its table as CSV from Python"),
    (b"\x1f\x8b", "a gzip file", UNPACK),
    (b"\x28\xb5\x2f\xfd", "a Zstandard file", UNPACK),
    (b"\xfd7zXZ", "an xz file", UNPACK),
];

pub(super) fn refuse(bytes: &[u8]) -> Result<(), Problem> {
    match FORMATS.iter().find(|(start, ..)| bytes.starts_with(start)) {
        Some(&(_, format, way)) => Err(Problem::Foreign { format, way }),
        None => Ok(()),
    }
}
