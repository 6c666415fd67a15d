//! What the packages of the ROCm and CUDA toolkits provide, sorted by name.

use crate::Package;

/// Those of ROCm's build tools, which go by two names.
#[rustfmt::skip]
const ROCM_COMMANDS: &[&str] = &["rocm_add_doxygen_doc", "rocm_add_sphinx_doc", "rocm_add_test", "rocm_add_test_executable", "rocm_check_target_ids", "rocm_check_toolchain_var", "rocm_clang_tidy_check", "rocm_clean_doc_output", "rocm_compute_component_package_name", "rocm_configure_package_config_file", "rocm_create_package", "rocm_defer", "rocm_defer_private_", "rocm_define_property", "rocm_enable_clang_tidy", "rocm_enable_cppcheck", "rocm_enable_test_package", "rocm_eval_code", "rocm_export_targets", "rocm_find_clang_tidy_version", "rocm_find_cppcheck_version", "rocm_find_program_version", "rocm_get_build_info", "rocm_get_commit_count", "rocm_get_git_commit_tag", "rocm_get_patch_version", "rocm_get_rev_count", "rocm_install", "rocm_install_symlink_subdir", "rocm_install_targets", "rocm_install_test", "rocm_join_if_set", "rocm_link_test_dependencies", "rocm_list_split", "rocm_mark_as_analyzer", "rocm_mark_as_doc", "rocm_mark_as_test", "rocm_package_add_deb_dependencies", "rocm_package_add_dependencies", "rocm_package_add_rocm_core_dependency", "rocm_package_add_rpm_dependencies", "rocm_package_setup_client_component", "rocm_package_setup_component", "rocm_parse_python_syspath", "rocm_read_os_release", "rocm_save_test", "rocm_set_comp_cpackvar", "rocm_set_cpack_compression", "rocm_set_cpack_gen", "rocm_set_install_dir_property", "rocm_set_os_id", "rocm_set_parent", "rocm_set_soversion", "rocm_setup_license", "rocm_setup_version", "rocm_test_header", "rocm_test_headers", "rocm_test_include_directories", "rocm_test_install_ctest", "rocm_test_link_libraries", "rocm_version_regex_parse", "rocm_wrap_header_dir", "rocm_wrap_header_file", "rocm_wrap_header_get_info", "rocm_write_package_deps", "rocm_write_package_template_function"];

#[rustfmt::skip]
pub static GPU_PACKAGES: &[Package] = &[
    Package { name: "AMDDeviceLibs", prefixes: &["AMDDEVICELIBS_", "AMDDeviceLibs_", "AMD_DEVICE_LIBS_"], ..Package::CONFIG },
    Package { name: "CCCL", namespaces: &["CCCL"], targets: &["CCCL::CCCL", "CCCL::CUB", "CCCL::Thrust", "CCCL::libcudacxx"], prefixes: &["CCCL_"], brings: &["CUB", "Thrust", "libcudacxx"], ..Package::CONFIG },
    Package { name: "CUB", namespaces: &["CUB"], targets: &["CUB::CUB"], prefixes: &["CUB_"], brings: &["libcudacxx"], ..Package::CONFIG },
    Package { name: "HIP", namespaces: &["hip"], targets: &["hip::amdhip64", "hip::device", "hip::host"], prefixes: &["CMAKE_HIP_", "HIP_", "hip_"], variables: &["AMDGPU_TARGETS", "GPU_TARGETS"], commands: &["hip_add_executable", "hip_add_library", "hip_compile", "hip_include_directories", "hip_prepare_target_commands", "hip_reset_flags"], brings: &["AMDDeviceLibs", "Threads", "amd_comgr", "hsa-runtime64"], ..Package::CONFIG },
    Package { name: "NVHPC", namespaces: &["NVHPC"], targets: &["NVHPC::CUBLAS", "NVHPC::CUDA", "NVHPC::CUDART", "NVHPC::CUFFT", "NVHPC::CURAND", "NVHPC::CUSOLVER", "NVHPC::CUSPARSE", "NVHPC::CUTENSOR", "NVHPC::MATH", "NVHPC::MPI", "NVHPC::NCCL", "NVHPC::NVSHMEM"], prefixes: &["NVHPC_"], ..Package::CONFIG },
    Package { name: "NVSHMEM", namespaces: &["nvshmem"], targets: &["nvshmem::nvshmem", "nvshmem::nvshmem_device", "nvshmem::nvshmem_host"], prefixes: &["NVSHMEM_"], ..Package::CONFIG },
    Package { name: "ROCM", prefixes: &["ROCM_"], commands: ROCM_COMMANDS, ..Package::CONFIG },
    Package { name: "ROCmCMakeBuildTools", prefixes: &["ROCMCMAKEBUILDTOOLS_", "ROCM_", "ROCmCMakeBuildTools_"], commands: ROCM_COMMANDS, ..Package::CONFIG },
    Package { name: "Thrust", namespaces: &["Thrust"], targets: &["Thrust::Thrust"], prefixes: &["THRUST_", "Thrust_"], commands: &["thrust_create_target", "thrust_debug_target", "thrust_is_cpp_system_found", "thrust_is_cuda_system_found", "thrust_is_omp_system_found", "thrust_is_system_found", "thrust_is_tbb_system_found", "thrust_set_cub_target", "thrust_set_omp_target", "thrust_set_tbb_target", "thrust_update_system_found_flags"], brings: &["CUB", "libcudacxx"], ..Package::CONFIG },
    Package { name: "amd_comgr", targets: &["amd_comgr"], prefixes: &["AMD_COMGR_", "amd_comgr_"], ..Package::CONFIG },
    Package { name: "amd_smi", targets: &["amd_smi"], prefixes: &["AMD_SMI_", "amd_smi_"], ..Package::CONFIG },
    Package { name: "hip", namespaces: &["hip"], targets: &["hip::amdhip64", "hip::device", "hip::host"], prefixes: &["HIP_", "hip_"], variables: &["AMDGPU_TARGETS", "GPU_TARGETS"], commands: &["hip_add_interface_compile_flags", "hip_add_interface_link_flags"], brings: &["AMDDeviceLibs", "Threads", "amd_comgr", "hsa-runtime64"], ..Package::CONFIG },
    Package { name: "hip-lang", namespaces: &["hip-lang"], targets: &["hip-lang::amdhip64", "hip-lang::device", "hip-lang::host"], prefixes: &["HIP-LANG_", "HIP_LANG_", "hip-lang_"], brings: &["AMDDeviceLibs", "amd_comgr", "hsa-runtime64"], ..Package::CONFIG },
    Package { name: "hipblas", namespaces: &["roc"], targets: &["roc::hipblas"], prefixes: &["HIPBLAS_", "hipblas_"], brings: &["hip", "hipblas-common"], ..Package::CONFIG },
    Package { name: "hipblas-common", namespaces: &["roc"], targets: &["roc::hipblas-common"], prefixes: &["HIPBLAS-COMMON_", "HIPBLAS_COMMON_", "hipblas-common_"], ..Package::CONFIG },
    Package { name: "hipblaslt", namespaces: &["roc"], targets: &["roc::hipblaslt"], prefixes: &["HIPBLASLT_", "hipblaslt_"], brings: &["hip", "hipblas-common"], ..Package::CONFIG },
    Package { name: "hipcub", namespaces: &["hip"], targets: &["hip::hipcub"], prefixes: &["HIPCUB_", "hipcub_"], brings: &["rocprim"], ..Package::CONFIG },
    Package { name: "hipfft", namespaces: &["hip"], targets: &["hip::hipfft"], prefixes: &["HIPFFT_", "hipfft_"], brings: &["hip"], ..Package::CONFIG },
    Package { name: "hipfort", namespaces: &["hipfort"], targets: &["hipfort::hip", "hipfort::hipblas", "hipfort::hipfft", "hipfort::hiprand", "hipfort::hipsolver", "hipfort::hipsparse", "hipfort::rocblas", "hipfort::rocfft", "hipfort::rocrand", "hipfort::rocsolver", "hipfort::rocsparse", "hipfort::roctx"], prefixes: &["HIPFORT_", "hipfort_"], ..Package::CONFIG },
    Package { name: "hiprand", namespaces: &["hip"], targets: &["hip::hiprand"], prefixes: &["HIPRAND_", "hiprand_"], brings: &["hip", "rocrand"], ..Package::CONFIG },
    Package { name: "hiprtc", namespaces: &["hiprtc"], targets: &["hiprtc::hiprtc"], prefixes: &["HIPRTC_", "hiprtc_"], ..Package::CONFIG },
    Package { name: "hipsolver", namespaces: &["roc"], targets: &["roc::hipsolver"], prefixes: &["HIPSOLVER_", "hipsolver_"], brings: &["hip"], ..Package::CONFIG },
    Package { name: "hipsparse", namespaces: &["roc"], targets: &["roc::hipsparse"], prefixes: &["HIPSPARSE_", "hipsparse_"], brings: &["hip"], ..Package::CONFIG },
    Package { name: "hipsparselt", namespaces: &["roc"], targets: &["roc::hipsparselt"], prefixes: &["HIPSPARSELT_", "hipsparselt_"], brings: &["hip"], ..Package::CONFIG },
    Package { name: "hiptensor", namespaces: &["hiptensor"], targets: &["hiptensor::hiptensor"], prefixes: &["HIPTENSOR_", "hiptensor_"], brings: &["hip"], ..Package::CONFIG },
    Package { name: "hsa-runtime64", namespaces: &["hsa-runtime64"], targets: &["hsa-runtime64::hsa-runtime64"], prefixes: &["HSA-RUNTIME64_", "HSA_RUNTIME64_", "hsa-runtime64_"], brings: &["hsakmt"], ..Package::CONFIG },
    Package { name: "hsakmt", namespaces: &["hsakmt"], targets: &["hsakmt::hsakmt"], prefixes: &["HSAKMT_", "hsakmt_"], ..Package::CONFIG },
    Package { name: "libcudacxx", namespaces: &["libcudacxx"], targets: &["libcudacxx::libcudacxx"], prefixes: &["LIBCUDACXX_", "libcudacxx_"], ..Package::CONFIG },
    Package { name: "miopen", targets: &["MIOpen"], prefixes: &["MIOPEN_", "miopen_"], brings: &["hip"], ..Package::CONFIG },
    Package { name: "nvtx3", namespaces: &["nvtx3"], targets: &["nvtx3::nvtx3-c", "nvtx3::nvtx3-cpp"], prefixes: &["NVTX3_", "nvtx3_"], ..Package::CONFIG },
    Package { name: "rccl", namespaces: &["roc"], targets: &["roc::rccl"], prefixes: &["RCCL_", "rccl_"], brings: &["hip"], ..Package::CONFIG },
    Package { name: "rocalution", namespaces: &["roc"], targets: &["roc::rocalution"], prefixes: &["ROCALUTION_", "rocalution_"], brings: &["hip"], ..Package::CONFIG },
    Package { name: "rocblas", namespaces: &["roc"], targets: &["roc::rocblas"], prefixes: &["ROCBLAS_", "rocblas_"], brings: &["hip"], ..Package::CONFIG },
    Package { name: "rocfft", namespaces: &["roc"], targets: &["roc::rocfft"], prefixes: &["ROCFFT_", "rocfft_"], brings: &["hip"], ..Package::CONFIG },
    Package { name: "rocm-core", targets: &["rocm-core"], prefixes: &["ROCM-CORE_", "ROCM_CORE_", "rocm-core_"], ..Package::CONFIG },
    Package { name: "rocm_smi", targets: &["oam", "rocm_smi64"], prefixes: &["ROCM_SMI_", "rocm_smi_"], ..Package::CONFIG },
    Package { name: "rocprim", namespaces: &["roc"], targets: &["roc::rocprim", "roc::rocprim_hip"], prefixes: &["ROCPRIM_", "rocprim_"], brings: &["hip"], ..Package::CONFIG },
    Package { name: "rocprofiler-register", namespaces: &["rocprofiler-register"], targets: &["rocprofiler-register::rocprofiler-register"], prefixes: &["ROCPROFILER-REGISTER_", "ROCPROFILER_REGISTER_", "rocprofiler-register_"], ..Package::CONFIG },
    Package { name: "rocprofiler-sdk", namespaces: &["rocprofiler-sdk"], targets: &["rocprofiler-sdk::rocprofiler-sdk"], prefixes: &["ROCPROFILER-SDK_", "ROCPROFILER_SDK_", "rocprofiler-sdk_"], ..Package::CONFIG },
    Package { name: "rocprofiler-sdk-roctx", namespaces: &["rocprofiler-sdk-roctx"], targets: &["rocprofiler-sdk-roctx::rocprofiler-sdk-roctx"], prefixes: &["ROCPROFILER-SDK-ROCTX_", "ROCPROFILER_SDK_ROCTX_", "rocprofiler-sdk-roctx_"], ..Package::CONFIG },
    Package { name: "rocrand", namespaces: &["roc"], targets: &["roc::rocrand"], prefixes: &["ROCRAND_", "rocrand_"], brings: &["hip"], ..Package::CONFIG },
    Package { name: "rocshmem", namespaces: &["roc"], targets: &["roc::rocshmem"], prefixes: &["ROCSHMEM_", "rocshmem_"], ..Package::CONFIG },
    Package { name: "rocsolver", namespaces: &["roc"], targets: &["roc::rocsolver"], prefixes: &["ROCSOLVER_", "rocsolver_"], brings: &["hip", "rocblas"], ..Package::CONFIG },
    Package { name: "rocsparse", namespaces: &["roc"], targets: &["roc::rocsparse"], prefixes: &["ROCSPARSE_", "rocsparse_"], brings: &["hip"], ..Package::CONFIG },
    Package { name: "rocthrust", namespaces: &["roc"], targets: &["roc::rocthrust"], prefixes: &["ROCTHRUST_", "rocthrust_"], brings: &["rocprim"], ..Package::CONFIG },
    Package { name: "rocwmma", namespaces: &["roc"], targets: &["roc::rocwmma"], prefixes: &["ROCWMMA_", "rocwmma_"], brings: &["hip"], ..Package::CONFIG },
];
