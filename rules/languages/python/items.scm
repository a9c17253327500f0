(decorated_definition definition: (_) @decorated)
(expression_statement . (_) @wrapped)

(function_definition) @item.function
(class_definition) @item.class
(assignment left: (_) @name) @item.const
[(import_statement) (import_from_statement)] @item.import
