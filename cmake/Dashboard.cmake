# Bundles web/ and puts it, with api/openapi.json, inside the server's layer.

option(BERTH_DASHBOARD "Build the dashboard and the HTML reports (needs Node.js and npm)" ON)

set(web ${PROJECT_SOURCE_DIR}/web)
set(bundle ${PROJECT_BINARY_DIR}/web)

if(BERTH_DASHBOARD)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${web}/package-lock.json)
  execute_process(COMMAND ${PROJECT_SOURCE_DIR}/scripts/setup-web RESULT_VARIABLE unavailable)
  if(unavailable)
    message(WARNING "npm could not install what web/ needs, so this build has no dashboard and no --html. "
                    "Run scripts/setup and configure again, or pass -DBERTH_DASHBOARD=OFF.")
  endif()
endif()

if(BERTH_DASHBOARD AND NOT unavailable)
  file(GLOB_RECURSE web_sources CONFIGURE_DEPENDS ${web}/src/*)
  add_custom_command(
    OUTPUT ${bundle}/app.js ${bundle}/app.css
    COMMAND node_modules/.bin/esbuild app=src/main.tsx --bundle --minify --target=es2022,chrome111,firefox115,safari16.4 --log-level=warning
            --outdir=${bundle}
    WORKING_DIRECTORY ${web}
    DEPENDS ${web_sources} ${web}/package-lock.json ${web}/tsconfig.json
    COMMENT "Bundling the dashboard"
    VERBATIM)
else()
  set(bundle ${PROJECT_BINARY_DIR}/no-web)
  file(WRITE ${bundle}/app.js "")
  file(WRITE ${bundle}/app.css "")
endif()

set(api ${PROJECT_SOURCE_DIR}/api)
set_source_files_properties(
  ${PROJECT_SOURCE_DIR}/src/server/assets.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
             COMPILE_DEFINITIONS "BERTH_WEB_DIR=\"${bundle}\";BERTH_API_DIR=\"${api}\""
             OBJECT_DEPENDS "${bundle}/app.js;${bundle}/app.css;${api}/openapi.json")

# The repository keeps what `berth schema` prints, for editors that point into it. The build refreshes that copy, and
# writes to the source tree only when a key has changed.
if(NOT CMAKE_CROSSCOMPILING)
  set(schema ${PROJECT_BINARY_DIR}/deployment.schema.json)
  add_custom_command(
    OUTPUT ${schema}
    COMMAND berth schema > ${schema}
    COMMAND ${CMAKE_COMMAND} -E copy_if_different ${schema} ${api}/deployment.schema.json
    DEPENDS berth
    COMMENT "Refreshing api/deployment.schema.json"
    VERBATIM)
  add_custom_target(berth_schema ALL DEPENDS ${schema})
endif()
