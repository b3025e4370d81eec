# Runs ${berth} to write its completions, schema and man page into the directory ${generated}.

function(generate name)
  execute_process(COMMAND ${berth} ${ARGN} OUTPUT_FILE "${generated}/${name}" COMMAND_ERROR_IS_FATAL ANY)
endfunction()

file(MAKE_DIRECTORY "${generated}")
foreach(shell bash zsh fish)
  generate(berth.${shell} completions ${shell})
endforeach()
generate(deployment.schema.json schema)
generate(berth.1 manual)
execute_process(COMMAND gzip --best --no-name --force "${generated}/berth.1" COMMAND_ERROR_IS_FATAL ANY)
