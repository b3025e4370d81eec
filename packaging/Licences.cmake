# Installs the licence of each library that is inside the binary, as Debian records it. Other systems have no such files.

set(licences ${doc}/licences)
set(carried
    libboost${Boost_VERSION_MAJOR}.${Boost_VERSION_MINOR}-dev libcli11-dev libcsv-dev libexpected-dev libfmt-dev
    libfyaml-dev libgcc-s1 libhwy-dev libre2-dev libsimdjson-dev libspdlog-dev libsqlite3-dev libsqlitecpp-dev libssl-dev
    libstdc++6 libzstd-dev nlohmann-json3-dev prometheus-cpp-dev
    libabsl-dev libarchive-dev libbz2-dev liblzma-dev nettle-dev zlib1g-dev)
foreach(package IN LISTS carried)
  file(REAL_PATH /usr/share/doc/${package}/copyright licence)
  string(REGEX REPLACE "-dev$" "" name ${package})
  install(FILES ${licence} DESTINATION ${licences} RENAME ${name} OPTIONAL)
endforeach()
# Those files refer to these for the full texts.
foreach(text Apache-2.0 CC0-1.0 GPL-2 GPL-3 LGPL-2.1 LGPL-3)
  install(FILES /usr/share/common-licenses/${text} DESTINATION ${licences}/common-licenses OPTIONAL)
endforeach()
install(FILES ../web/node_modules/preact/LICENSE DESTINATION ${licences} RENAME preact OPTIONAL)
