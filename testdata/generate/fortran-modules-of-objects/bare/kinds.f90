module kinds
integer, parameter :: dp = 8
end module
