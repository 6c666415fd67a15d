//! The commands that take paths apart. Nothing here looks at a disk.

mod command;
mod component;
mod lexical;

pub use cmakelint_model::path::{absolute, file_name, is_absolute, normalize, parent, relative};
pub use command::cmake_path;
pub use component::{file, get_filename_component};

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plain::testing::check;

    #[test]
    fn commands_give_cmakes_values() {
        check(
            cmake_path,
            &[
                ("a/.b.c.d", "GET v EXTENSION v", ".c.d"),
                ("a/b.c.d", "GET v STEM LAST_ONLY v", "b.c"),
                ("a/b/", "GET v PARENT_PATH v", "a/b"),
                ("a/./b/..", "NORMAL_PATH v", "a/"),
                ("a", "APPEND v b /c d", "/c/d"),
                ("/x/y", "RELATIVE_PATH v", "../x/y"),
                ("a.b.c", "REPLACE_EXTENSION v d", "a.d"),
                ("/a/b", "IS_PREFIX v /a/bc v", "OFF"),
            ],
        );
        check(
            get_filename_component,
            &[
                ("", "v a//b/c/ DIRECTORY", "a/b"),
                ("", "v a/b.c.d NAME_WE", "b"),
                ("", "v ../x ABSOLUTE BASE_DIR /a/b", "/a/x"),
            ],
        );
        check(
            file,
            &[
                ("", "RELATIVE_PATH v /a/b/c /a", "../../"),
                ("", r"TO_CMAKE_PATH a\b/:/c v", "a/b;/c"),
            ],
        );
    }
}
