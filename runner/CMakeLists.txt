# A layer may include only the layers before it in this list.
set(layers base catalog store image trace api analysis gl probe protocol worker replay suite report inspect cli)
foreach(layer IN LISTS layers)
  add_subdirectory(${layer})
endforeach()
