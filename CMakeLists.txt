cmake_minimum_required(VERSION 3.21)
project(cayleyd LANGUAGES CXX)

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(OpenMP REQUIRED)
set(CMAKE_CXX_STANDARD 17)

# Each cext/FOLDER/NAME.pyx becomes cayleyd.native.NAME. Cython looks for a .pxd under its
# package's path, which these links provide.
set(packages "${CMAKE_BINARY_DIR}/packages")
file(REMOVE_RECURSE "${packages}")
file(MAKE_DIRECTORY "${packages}/cayleyd/native")
file(GLOB interfaces CONFIGURE_DEPENDS cext/*/*.pxd)
foreach(interface IN LISTS interfaces)
  cmake_path(GET interface FILENAME name)
  file(CREATE_LINK "${interface}" "${packages}/cayleyd/native/${name}" SYMBOLIC)
endforeach()

set(directives boundscheck=False,wraparound=False,cdivision=True,initializedcheck=False,auto_pickle=False)

file(GLOB sources CONFIGURE_DEPENDS cext/*/*.pyx)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  cmake_path(GET source PARENT_PATH folder)
  set(generated "${CMAKE_BINARY_DIR}/${name}.cpp")
  add_custom_command(
    OUTPUT "${generated}"
    COMMAND Python::Interpreter -m cython -3 --cplus --depfile -X ${directives} -I "${packages}"
            --module-name cayleyd.native.${name} "${source}" -o "${generated}"
    DEPENDS "${source}"
    DEPFILE "${generated}.dep"
    VERBATIM)
  Python_add_library(${name} MODULE WITH_SOABI "${generated}")
  target_include_directories(${name} PRIVATE cext/core "${folder}")
  target_link_libraries(${name} PRIVATE OpenMP::OpenMP_CXX)
  install(TARGETS ${name} DESTINATION cayleyd/native)
endforeach()

install(DIRECTORY shaders/ DESTINATION cayleyd/shaders FILES_MATCHING PATTERN "*.spv")
