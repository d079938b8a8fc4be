# Lays out an installation: the same for `cmake --install`, in a wheel and, with links, in the build
# folder. `kettle` finds its parts relative to itself, so each can be moved.
#
# libexec/kettle/local is all that holds only for this machine: see driver/machine/installation.h.

if(POLICY CMP0177)  # Normalises destinations such as ./share.
  cmake_policy(SET CMP0177 NEW)
endif()

if(SKBUILD)
  # pip unpacks this into the environment's own root, so no Python script wraps `kettle`.
  set(root ${SKBUILD_DATA_DIR})
  set(site_packages .)
else()
  set(root .)
  set(site_packages lib/python${KETTLE_PYTHON_VERSION}/site-packages)
endif()

function(install_copy source destination)
  cmake_path(ABSOLUTE_PATH source)
  if(IS_DIRECTORY ${source})
    install(DIRECTORY ${source}/ DESTINATION ${destination} PATTERN __pycache__ EXCLUDE)
  else()
    cmake_path(GET destination PARENT_PATH folder)
    cmake_path(GET destination FILENAME name)
    install(FILES ${source} DESTINATION ${folder} RENAME ${name})
  endif()
endfunction()

function(link_in_build source place)
  cmake_path(ABSOLUTE_PATH source)
  cmake_path(GET place PARENT_PATH folder)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
  file(CREATE_LINK ${source} ${PROJECT_BINARY_DIR}/${place} SYMBOLIC)
endfunction()

function(add_part source place)
  link_in_build(${source} ${place})
  install_copy(${source} ${root}/${place})
endfunction()

add_part(task_specs share/kettle/task_specs)
add_part(submissions share/kettle/submissions)
add_part(examples/softmax share/kettle/example_task)
add_part(evaluator/driver/pack/launcher share/kettle/launcher)
add_part(evaluator/driver/cli/shells share/kettle/shells)
add_part(evaluator/include share/kettle/include)
add_part(evaluator/include include)
add_part(docs/result.schema.json share/kettle/result.schema.json)
add_part(cmake/locate_torch.py libexec/kettle/locate_torch.py)
add_part(evaluator/driver/remote/installer.py libexec/kettle/installer.py)
install_copy(evaluator/worker/python ${root}/libexec/kettle/python-host)

# Where each shell looks by itself, under the usual prefixes.
install_copy(evaluator/driver/cli/shells/bash ${root}/share/bash-completion/completions/kettle)
install_copy(evaluator/driver/cli/shells/zsh ${root}/share/zsh/site-functions/_kettle)
install_copy(evaluator/driver/cli/shells/fish ${root}/share/fish/vendor_completions.d/kettle.fish)

link_in_build(python/kettle python/kettle)
install_copy(python/kettle ${site_packages}/kettle)

# What the worker is built from.
foreach(folder IN LISTS KETTLE_SHARED_FOLDERS ITEMS worker)
  add_part(evaluator/${folder} share/kettle/source/${folder})
endforeach()
add_part(${KETTLE_FMT_HEADERS} share/kettle/source/fmt)
foreach(folder lib worker-parts)
  install(DIRECTORY ${KETTLE_LIBEXEC}/${folder} DESTINATION ${root}/libexec/kettle)
endforeach()
if(fetched_python_headers)  # This Python has none of its own.
  cmake_path(GET fetched_python_headers FILENAME name)
  foreach(folder ${name} ${CMAKE_LIBRARY_ARCHITECTURE}/${name})
    add_part(${fetched_prefix}/include/${folder} share/kettle/python-headers/${folder})
  endforeach()
endif()

function(install_program target destination path_to_libraries)
  set_target_properties(${target} PROPERTIES
    BUILD_RPATH $ORIGIN/${path_to_libraries} INSTALL_RPATH $ORIGIN/${path_to_libraries})
  install(TARGETS ${target} DESTINATION ${root}/${destination})
endfunction()

install_program(kettle bin ../libexec/kettle/lib)
install_program(kettle_tracer libexec/kettle lib)

if(NOT SKBUILD)  # A wheel takes the Python of wherever it is installed.
  file(CONFIGURE OUTPUT ${KETTLE_LIBEXEC}/local/python CONTENT "@Python_EXECUTABLE@" @ONLY)
  install(FILES ${KETTLE_LIBEXEC}/local/python DESTINATION libexec/kettle/local)
endif()
# An earlier installation's worker must not pass for this one's.
install(CODE "file(REMOVE \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/libexec/kettle/local/built-for\")")
if(Torch_PACKAGE)
  # No path to LibTorch is kept: `kettle` tells each worker where it is, having checked its version.
  install_program(kettle-worker libexec/kettle/local ../lib)
  install_program(kettle_python libexec/kettle/local ../lib)
  install(FILES ${KETTLE_LIBEXEC}/local/built-for DESTINATION ${root}/libexec/kettle/local)
else()
  file(REMOVE ${KETTLE_LIBEXEC}/local/built-for)
endif()

# The licences of the libraries: from KETTLE_LICENCES, or wherever they came as Debian's packages.
if(KETTLE_LICENCES)
  install_copy(${KETTLE_LICENCES} ${root}/share/kettle/licences)
  return()
endif()
foreach(package libboost-dev libcli11-dev libfmt-dev libxxhash0 libsqlite3-dev libyaml-cpp-dev
                nlohmann-json3-dev)
  find_file(KETTLE_LICENCE_${package} share/doc/${package}/copyright
            PATHS ${CMAKE_PREFIX_PATH} /usr NO_DEFAULT_PATH)
  if(KETTLE_LICENCE_${package})
    file(REAL_PATH ${KETTLE_LICENCE_${package}} licence)
    install(FILES ${licence} DESTINATION ${root}/share/kettle/licences RENAME ${package})
  endif()
endforeach()
