//! Each language's own rules: where its imports lead, and how it looks names up.
