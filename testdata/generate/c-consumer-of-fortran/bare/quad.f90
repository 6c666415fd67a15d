subroutine hello() bind(c)
print *, 1
end subroutine
