- id: cmakelint
  name: cmakelint
  description: Find what breaks a CMake project or the consumers of its package.
  entry: cmakelint
  language: rust
  files: &files '(^|/)(CMakeLists\.txt|\.?cmakelint\.toml)$|\.(cmake|cmake\.in|pc\.in)$'
  # One process analyses the project once for all the files.
  require_serial: true

- id: cmakelint-fix
  name: cmakelint --fix
  description: Apply the safe fixes, and report what is left.
  entry: cmakelint --fix
  language: rust
  files: *files
  require_serial: true

- id: cmakelint-generate
  name: cmakelint generate
  description: Keep the generated package files in step with the project.
  entry: cmakelint generate
  language: rust
  files: *files
  pass_filenames: false
