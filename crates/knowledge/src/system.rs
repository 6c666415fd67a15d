//! Libraries and directories that a machine has without any package search.

/// The variable that picks HIP's back end, and its values.
pub const HIP_PLATFORM: &str = "HIP_PLATFORM";
pub const HIP_PLATFORMS: [&str; 3] = ["amd", "nvidia", "spirv"];

/// Where the GPU toolkits are usually installed. A version may follow, as in `/opt/rocm-6.2.0`.
pub const GPU_SDK_ROOTS: &[&str] =
    &["/opt/cuda", "/opt/intel/oneapi", "/opt/nvidia/hpc_sdk", "/opt/rocm", "/usr/local/cuda"];

/// Libraries of the C library, the compilers' runtimes and the Unix-like systems.
#[rustfmt::skip]
const UNIX: &[&str] = &[
    "android", "anl", "asan", "atomic", "be", "bsd", "c", "c++", "c++abi", "c++experimental",
    "c++fs", "crypt", "devstat", "dl", "execinfo", "gcc", "gcc_eh", "gcc_s", "gcov", "gfortran",
    "gomp", "iconv", "iomp5", "kstat", "kvm", "log", "m", "mvec", "network", "nsl", "objc", "omp",
    "perfstat", "posix4", "pthread", "quadmath", "resolv", "rt", "sendfile", "socket", "ssp",
    "stdc++", "stdc++exp", "stdc++fs", "supc++", "tsan", "ubsan", "unwind", "util", "xnet",
];

#[rustfmt::skip]
const WINDOWS: &[&str] = &[
    "advapi32", "bcrypt", "cfgmgr32", "comctl32", "comdlg32", "crypt32", "d3d11", "d3d12", "d3d9",
    "dbghelp", "dinput8", "dnsapi", "dwmapi", "dxgi", "dxguid", "gdi32", "glu32", "imagehlp",
    "imm32", "iphlpapi", "kernel32", "mincore", "mingw32", "mingwex", "msvcrt", "mswsock", "ncrypt",
    "netapi32", "normaliz", "ntdll", "ole32", "oleaut32", "opengl32", "pdh", "powrprof", "psapi",
    "rpcrt4", "secur32", "setupapi", "shell32", "shlwapi", "synchronization", "user32", "userenv",
    "uuid", "uxtheme", "version", "winhttp", "wininet", "winmm", "winspool", "wldap32", "ws2",
    "ws2_32", "wsock32",
];

/// Emscripten also has libraries in JavaScript, which are linked with their extension.
const EMSCRIPTEN: &[&str] = &["embind", "html5"];

/// Whether the linker finds `name` on the platforms that have it, with nothing installed.
pub fn is_system_library(name: &str) -> bool {
    // Windows ignores case, and its libraries are often written with their extension.
    let stem = name.strip_suffix(".lib").unwrap_or(name);
    UNIX.contains(&name)
        || EMSCRIPTEN.contains(&name)
        || name.ends_with(".js")
        || WINDOWS.iter().any(|library| library.eq_ignore_ascii_case(stem))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_windows_names_ignore_case() {
        assert!(is_system_library("m") && is_system_library("Ws2_32.lib"));
        assert!(!is_system_library("M") && !is_system_library("hip_runtime"));
    }
}
