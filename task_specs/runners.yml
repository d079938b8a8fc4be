# What is installed where the boards run uploads for these GPUs. Their other GPUs have images that
# are not described, and Kettle assumes nothing of those.
format: 1
source: gpu-mode/kernelbot at 4bdd839, src/runners/modal_runner.py
date: "2026-07-15"
gpus: [B200, H100, A100, L4]
cuda: "13.3"
python: "3.13"
torch: "2.12.0"
# What that release on PyPI is built for, and requires.
torch_cuda: "13.0"
triton: "3.7.0"

modules: [
  # Those that the image names.
  cuda, cutlass, helion, ninja, numpy, nvmath, packaging, pip, pytest, requests, tinygrad, torch,
  wheel, yaml,
  # Those that they bring. setuptools stands in for distutils.
  certifi, charset_normalizer, cloudpickle, cutensor, distutils, filecheck, filelock, fsspec,
  functorch, idna, iniconfig, jinja2, joblib, llvmlite, markdown_it, markupsafe, mdurl, mpmath,
  narwhals, networkx, numba, "numba_*", nvidia, "nvidia_*", pkg_resources, pluggy, psutil, pygments,
  rich, scipy, setuptools, sklearn, sympy, threadpoolctl, torchgen, triton, typing_extensions,
  urllib3,
  # In its standard library, and not in that of every Python that Kettle runs on.
  tomllib]

lacking_standard_modules: [
  # Removed in 3.11 to 3.13.
  aifc, asynchat, asyncore, audioop, binhex, cgi, cgitb, chunk, crypt, imghdr, imp, lib2to3, mailcap,
  msilib, nis, nntplib, ossaudiodev, pipes, smtpd, sndhdr, spwd, sunau, telnetlib, uu, xdrlib,
  # Added in 3.14.
  annotationlib, compression]

# A folder stands for all that is in it. C++'s own headers, which have no ending, are taken as there.
headers: [
  # torch, and what its wheel brings.
  ATen, c10, caffe2, fmt, pybind11, torch, THC, Python.h, "nccl*.h", "nvshmem*.h",
  # The CUDA Toolkit.
  "cu*.h", "cu*.hpp", "npp*.h", "nv*.h", "device_*.h", "sm_*.h", "sm_*.hpp", "driver_*.h",
  "host_*.h", "math_*.h", "surface_*.h", "texture_*.h", "vector_*.h", builtin_types.h,
  channel_descriptor.h, common_functions.h, cooperative_groups.h, library_types.h, mma.h,
  cccl, cooperative_groups, crt, cub, cuda, nv, nvtx3, thrust,
  # CUTLASS 4.5.2 and MathDx, which are on CPLUS_INCLUDE_PATH.
  cute, cutlass, "*dx", "*dx.hpp", "*dx_*.hpp", /opt/cutlass, /opt/mathdx, /usr/include, "/usr/local/cuda*",
  # gcc and glibc.
  "*intrin.h", "std*.h", arpa, asm, bits, ext, linux, net, netinet, sys, tr1, experimental, parallel,
  alloca.h, assert.h, byteswap.h, complex.h, cpuid.h, ctype.h, cxxabi.h, dirent.h, dlfcn.h, elf.h,
  endian.h, err.h, errno.h, execinfo.h, fcntl.h, features.h, fenv.h, float.h, fnmatch.h, getopt.h,
  glob.h, iconv.h, inttypes.h, iso646.h, libgen.h, limits.h, link.h, locale.h, malloc.h, math.h,
  memory.h, netdb.h, omp.h, poll.h, pthread.h, pwd.h, quadmath.h, regex.h, sched.h, semaphore.h,
  setjmp.h, signal.h, spawn.h, string.h, strings.h, syscall.h, syslog.h, termios.h, tgmath.h,
  threads.h, time.h, uchar.h, ucontext.h, unistd.h, unwind.h, values.h, wchar.h, wctype.h]

libraries: [
  "c10*", "torch*", "cu*", "npp*", "nv*", "*dx*", nccl, OpenCL,
  atomic, c, dl, "gcc*", gomp, m, mvec, pthread, quadmath, rt, "stdc++*", util]
