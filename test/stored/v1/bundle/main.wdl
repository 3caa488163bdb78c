version 1.1
workflow demo {
  input { Array[File] data  String note = "none" }
  call step { input: data = data }
  output { File copy = step.copy  String echo = note }
}
task step {
  input { Array[File] data }
  command <<<
    data='~{data[0]}'
    cp "$data" copy
  >>>
  output { File copy = "copy" }
  runtime { docker: "shell:1" }
}