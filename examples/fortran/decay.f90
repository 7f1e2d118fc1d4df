! dx = -2 x ds + 0.5 dW for many particles, with a Fortran procedure as the drift.
module physics
  use dvs
  implicit none
contains
  integer(c_int32_t) function drift(request, rate) bind(c)
    type(dvs_request_f64), intent(in) :: request
    real(c_double), intent(in) :: rate  ! the user pointer
    real(c_double), pointer :: x(:), f(:)
    call c_f_pointer(request%x, x, [request%features])
    call c_f_pointer(request%out_x, f, [request%features])
    f = -rate * x
    drift = 0
  end function
end module

program decay
  use physics
  implicit none
  real(c_double), target, save :: x(10000) = 1, rate = 2
  integer(c_int8_t), allocatable, target :: workspace(:)
  integer(c_size_t) :: bytes
  type(dvs_options) :: options
  type(dvs_batch) :: batch
  type(dvs_arrays_f64) :: arrays
  type(dvs_progress) :: progress(1)
  type(dvs_error) :: error

  call check(dvs_options_init(options, c_sizeof(options), error))
  options%process_x = dvs_process(low=0.5d0, high=0.5d0)
  options%evaluations = 200
  batch = dvs_batch(graphs=1, nodes=1, features=size(x), edges=DVS_EDGES_ABSENT)
  arrays%x = c_loc(x)

  call check(dvs_workspace_size_f64(options, batch, bytes, error))
  allocate (workspace(bytes))
  call check(dvs_solve_f64(options, batch, arrays, c_funloc(drift), c_loc(rate), progress, &
                           c_loc(workspace), bytes, error))
  print '(a, f7.4, a, i0, a)', 'mean', sum(x) / size(x), ' after ', progress(1)%steps, ' steps'
  if (abs(sum(x) / size(x) - exp(-rate)) > 0.02) error stop 'wrong mean'
  deallocate (workspace)
contains
  subroutine check(status)
    integer(c_int32_t), intent(in) :: status
    if (status /= DVS_STATUS_OK) error stop dvs_message(error)
  end subroutine
end program
