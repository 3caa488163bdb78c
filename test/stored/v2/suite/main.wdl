version 1.1

task first {
  input {
    File text
    Int n
  }
  command <<<
    head -n ~{n} '~{text}' > part.txt
  >>>
  output {
    File part = "part.txt"
  }
}
