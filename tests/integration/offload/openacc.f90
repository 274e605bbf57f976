! OpenACC's Fortran routines on the devices of plugin.c.
program fortran_openacc
    use openacc, only: acc_copyin, acc_copyout, acc_device_nvidia, acc_get_num_devices, acc_is_present
    implicit none (type, external)
    integer :: values(4)

    values = 1
    if (acc_get_num_devices(acc_device_nvidia) /= 2) error stop 2
    if (acc_is_present(values)) error stop 3
    call acc_copyin(values)
    if (.not. acc_is_present(values)) error stop 4
    values = 2
    call acc_copyout(values)
    if (any(values /= 1)) error stop 5
end program fortran_openacc
