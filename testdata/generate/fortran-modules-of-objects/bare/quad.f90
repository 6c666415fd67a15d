subroutine hello()
use kinds
end subroutine
