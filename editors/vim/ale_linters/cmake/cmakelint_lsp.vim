" Runs cmakelint's language server under ALE. ALE's own `cmakelint` linter only checks style.

call ale#Set('cmake_cmakelint_lsp_executable', 'cmakelint')

" The server finds each file's project by itself, so one root serves all buffers.
call ale#linter#Define('cmake', {
\   'name': 'cmakelint_lsp',
\   'lsp': 'stdio',
\   'executable': {buffer -> ale#Var(buffer, 'cmake_cmakelint_lsp_executable')},
\   'command': '%e lsp',
\   'project_root': {_ -> getcwd()},
\})
