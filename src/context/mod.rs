//! What a prompt shows of the code: the changed files, and what they lack.
