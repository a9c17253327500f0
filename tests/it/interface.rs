//! The public interface and the stored formats, which every later release must keep.
