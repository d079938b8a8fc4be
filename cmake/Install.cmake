# Lays out an installation: the same for `cmake --install`, in a wheel and, with links, in the build
# folder. `kettle` finds its parts relative to itself, so each can be moved.
#
# The component `programs` is all that depends on torch, and is what tools/setup/rebuild.py replaces.

if(POLICY CMP0177)  # Normalises destinations such as ./share.
  cmake_policy(SET CMP0177 NEW)
endif()

if(SKBUILD)
  # pip unpacks these into the environment's own bin/ and root, so no Python script wraps `kettle`.
  set(bin ${SKBUILD_SCRIPTS_DIR})
  set(root ${SKBUILD_DATA_DIR})
  set(site_packages .)
else()
  set(bin bin)
  set(root .)
  set(site_packages lib/python${KETTLE_PYTHON_VERSION}/site-packages)
endif()

function(install_copy source destination)
  if(IS_DIRECTORY ${PROJECT_SOURCE_DIR}/${source})
    install(DIRECTORY ${source}/ DESTINATION ${destination} PATTERN __pycache__ EXCLUDE)
  else()
    cmake_path(GET destination PARENT_PATH folder)
    cmake_path(GET destination FILENAME name)
    install(FILES ${source} DESTINATION ${folder} RENAME ${name})
  endif()
endfunction()

function(link_in_build source place)
  cmake_path(GET place PARENT_PATH folder)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${source} ${PROJECT_BINARY_DIR}/${place} SYMBOLIC)
endfunction()

function(add_part source place)
  link_in_build(${source} ${place})
  install_copy(${source} ${root}/${place})
endfunction()

add_part(task_specs share/kettle/task_specs)
add_part(submissions share/kettle/submissions)
add_part(examples/softmax share/kettle/example_task)
add_part(evaluator/driver/pack/launcher share/kettle/launcher)
add_part(evaluator/include share/kettle/include)
add_part(evaluator/include include)
add_part(docs/result.schema.json share/kettle/result.schema.json)
add_part(cmake/locate_torch.py libexec/kettle/locate_torch.py)
install_copy(evaluator/worker/python ${root}/libexec/kettle/python-host)

link_in_build(python/kettle python/kettle)
install_copy(python/kettle ${site_packages}/kettle)

foreach(source CMakeLists.txt cmake evaluator tools/setup)
  install_copy(${source} ${root}/share/kettle/source/${source})
endforeach()

# No path to LibTorch is kept: `kettle` tells each worker where it is, having checked its version.
function(install_program target destination path_to_libraries)
  set_target_properties(${target} PROPERTIES INSTALL_RPATH $ORIGIN/${path_to_libraries})
  install(TARGETS ${target} DESTINATION ${destination} COMPONENT programs)
endfunction()

install_program(kettle-worker ${root}/libexec/kettle lib)
install_program(kettle_tracer ${root}/libexec/kettle lib)
install_program(kettle_python ${root}/libexec/kettle/python-host ../lib)

# The small libraries are copied in, since they may have come from a folder that will not last, and
# a wheel's next machine may lack them. `kettle` links every one that a worker does.
install(CODE "set(libraries \"${root}/libexec/kettle/lib\")" COMPONENT programs)
install(CODE [[
  file(GET_RUNTIME_DEPENDENCIES EXECUTABLES "$<TARGET_FILE:kettle>"
    RESOLVED_DEPENDENCIES_VAR needed
    PRE_EXCLUDE_REGEXES "^ld-" "^lib(c|dl|gcc_s|m|pthread|rt|stdc\\+\\+)\\.so")
  get_filename_component(libraries "${libraries}" ABSOLUTE BASE_DIR "${CMAKE_INSTALL_PREFIX}")
  foreach(library IN LISTS needed)
    get_filename_component(name "${library}" NAME)
    get_filename_component(library "${library}" REALPATH)
    file(INSTALL "${library}" DESTINATION "${libraries}" RENAME "${name}")
  endforeach()
]] COMPONENT programs)

# The licences of those and of the header-only ones, wherever they came as Debian's packages.
foreach(package libbenchmark-dev libboost-dev libcli11-dev libfmt-dev libxxhash0
                libsqlite3-dev libyaml-cpp-dev nlohmann-json3-dev)
  find_file(KETTLE_LICENCE_${package} share/doc/${package}/copyright
            PATHS ${CMAKE_PREFIX_PATH} /usr NO_DEFAULT_PATH)
  if(KETTLE_LICENCE_${package})
    file(REAL_PATH ${KETTLE_LICENCE_${package}} licence)
    install(FILES ${licence} DESTINATION ${root}/share/kettle/licences RENAME ${package})
  endif()
endforeach()
# Google Benchmark's only points to this.
install(FILES /usr/share/common-licenses/Apache-2.0 DESTINATION ${root}/share/kettle/licences
        OPTIONAL)

# Last, since it holds the version by which the workers are trusted.
install_program(kettle ${bin} ../libexec/kettle/lib)
