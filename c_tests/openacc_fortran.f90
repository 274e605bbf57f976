! gfortran's openacc module on a machine with no accelerator.
!@ only: gcc
!@ flags: -fopenacc
program openacc_fortran
  use openacc, only: acc_async_test, acc_copyout, acc_create, acc_device_host, acc_device_not_host, &
      acc_get_device_type, acc_get_num_devices, acc_get_property_string, acc_is_present, acc_property_name, &
      acc_set_device_num, acc_wait
  implicit none (type, external)
  integer :: numbers(10), index
  character(len=12) :: name

  if (acc_get_num_devices(acc_device_not_host) /= 0) error stop "found an accelerator"
  if (acc_get_num_devices(acc_device_host) /= 1) error stop "no host"
  if (acc_get_device_type() /= acc_device_host) error stop "no host"
  call acc_set_device_num(0, acc_device_host)
  name = repeat("x", len(name))
  call acc_get_property_string(0, acc_device_host, acc_property_name, name)
  if (name /= "host") error stop "wrong name"

  call acc_create(numbers)
  if (.not. acc_is_present(numbers)) error stop "not present"
  if (.not. acc_is_present(numbers, 40)) error stop "not present"
  !$acc parallel loop async(2)
  do index = 1, 10
    numbers(index) = index
  end do
  call acc_wait(2)
  call acc_copyout(numbers)
  if (.not. acc_async_test(2)) error stop "wrong sum"
  if (sum(numbers) /= 55) error stop "wrong sum"
end program openacc_fortran
