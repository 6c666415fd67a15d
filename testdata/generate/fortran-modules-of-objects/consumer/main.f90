program p
use kinds
call hello()
end program
