//! Renders a review for each of its readers.
