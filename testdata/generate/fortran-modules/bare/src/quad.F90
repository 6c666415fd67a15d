module quad_mod
contains
subroutine hello() bind(c)
print *, 1
end subroutine
end module
