program p
use quad_mod
call hello()
end program
