# Completes LIBEXEC/lib and LIBEXEC/worker-parts, once DRIVER is linked. Every build runs it.
cmake_minimum_required(VERSION 3.22)

# The small libraries are copied in, since they may have come from a folder that will not last, and
# the next machine may lack them. The driver links every one that a worker does.
file(MAKE_DIRECTORY ${LIBEXEC}/lib)
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${DRIVER} RESOLVED_DEPENDENCIES_VAR needed
  PRE_EXCLUDE_REGEXES "^ld-" "^lib(c|dl|gcc_s|m|pthread|rt|stdc\\+\\+)\\.so")
foreach(library IN LISTS needed)
  cmake_path(GET library FILENAME name)
  # A compiler's own folders are in no run path, so the system's library may have been found instead.
  foreach(linked IN LISTS LINKED)
    string(REGEX REPLACE "\\.so.*" "" stem ${name})
    if(linked MATCHES "/${stem}\\.so[^/]*$")
      set(library ${linked})
    endif()
  endforeach()
  if(NOT EXISTS ${LIBEXEC}/lib/${name})
    file(COPY_FILE ${library} ${LIBEXEC}/lib/${name})
  endif()
endforeach()
foreach(archive IN LISTS ARCHIVES)
  cmake_path(GET archive FILENAME name)
  file(COPY_FILE ${archive} ${LIBEXEC}/worker-parts/${name} ONLY_IF_DIFFERENT)
endforeach()

# A worker in the cache serves every installation that has this digest.
file(GLOB_RECURSE sources RELATIVE ${ROOT} ${ROOT}/*.cpp ${ROOT}/*.cu ${ROOT}/*.h)
list(FILTER sources EXCLUDE REGEX "^driver/")
list(TRANSFORM sources PREPEND ${ROOT}/)
file(GLOB parts ${LIBEXEC}/worker-parts/*.* ${LIBEXEC}/lib/* ${ROOT}/driver/worker_build/recipe.*)
set(digests "")
foreach(file IN LISTS sources parts)
  file(SHA256 ${file} digest)
  string(APPEND digests ${digest})
endforeach()
string(SHA256 digest "${digests}")
file(CONFIGURE OUTPUT ${LIBEXEC}/worker-parts/digest CONTENT ${digest})
