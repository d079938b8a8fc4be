# Makes a folder of evaluator/ the static library kettle_<its last name>, of all the sources in it.
# USES names other such folders by their last names, and outside libraries by their targets.
# EXCEPT names files that another target compiles.
function(kettle_folder folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;EXCEPT")
  cmake_path(GET folder FILENAME name)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(REMOVE_ITEM sources ${arg_EXCEPT} "")
  add_library(kettle_${name} STATIC ${sources})
  target_include_directories(kettle_${name} PUBLIC
    ${PROJECT_SOURCE_DIR}/evaluator ${PROJECT_SOURCE_DIR}/evaluator/include)

  # The files of a folder would each parse the same large headers, for seconds.
  string(REGEX MATCH "^(driver|worker)" side ${folder})
  set_target_properties(kettle_${name} PROPERTIES
    KETTLE_SIDE "${side}" UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

  foreach(used IN LISTS arg_USES)
    set(its_side "")
    if(TARGET kettle_${used})
      set(used kettle_${used})
      get_property(its_side TARGET ${used} PROPERTY KETTLE_SIDE)
    elseif(used MATCHES "^Torch::")
      set(its_side worker)
    endif()
    if(its_side AND NOT its_side STREQUAL side)
      message(FATAL_ERROR "${folder} cannot use ${used}, which is the ${its_side}'s alone")
    endif()
    target_link_libraries(kettle_${name} PUBLIC ${used})
  endforeach()
endfunction()
