//! Model hosts: one request in, one response out.
