//! The four tools, and the text of each reply.
