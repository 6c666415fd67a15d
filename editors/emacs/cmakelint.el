;;; cmakelint.el --- Use cmakelint as Eglot's server for CMake  -*- lexical-binding: t -*-

;;; Commentary:

;; Load this file, and Eglot starts cmakelint in CMake buffers.

;;; Code:

(require 'eglot)

(add-to-list 'eglot-server-programs '((cmake-mode cmake-ts-mode) "cmakelint" "lsp"))
(add-hook 'cmake-mode-hook #'eglot-ensure)
(add-hook 'cmake-ts-mode-hook #'eglot-ensure)

(provide 'cmakelint)
;;; cmakelint.el ends here
