(singleton_class body: (_) @within)
; Such as `private def`.
(call arguments: (argument_list . [(method) (singleton_method)] @wrapped))

(method) @item.function
(singleton_method) @item.function
(assignment left: (constant) @name) @item.const
((call method: (_) @_method) @item.import (#any-of? @_method "require" "require_relative"))

(class) @item.class
(module) @item.class

; Specs, routes and tasks are calls with blocks.
((call method: (_) @name block: (do_block body: (_) @body)) @item.module
  (#any-of? @name "describe" "context" "feature" "shared_examples" "namespace" "included" "class_methods"))
(call method: (_) @name block: (do_block) @body) @item.function
